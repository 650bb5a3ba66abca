// Looks at a packet by itself: takes the gradient back through its shading, and notes what the
// comparison with its neighbours needs.

// In place of an instance: the layer has no such pixel.
#define ABSENT (-2)
// Likewise: the packet's pixels differ.
#define MIXED (-3)

enum { MARK_FOREGROUND = 1, MARK_MESH = 2, MARK_FLAT = 4 };

// The gradient of the loss by a pixel's outputs, or those outputs.
typedef struct {
  lane3 color;
  lanef depth, coverage;
} channels;

// One layer of a packet. Where no lane is there, only found.instance and throughout.x are set. The
// slopes are weighted by the loss's gradient. No neighbour reads them, so they stand at both ends.
typedef struct {
  pull color_slope;
  hit found;
  lanei lit_by;
  lanei marks;
  int3 throughout;  // the instance, part and lit_by of all lanes
  lane3 facing;
  channels value, d;
  lane3 borrowed;  // the part of the colour that other layers have the edges of
  pull depth_slope;
} survey;

// What is nearest, and the opaque surface behind that where it is transparent. A mirror's image
// has both again.
#define SIGHT_LAYERS (USES(COLOR) ? 2 : 1)
#define LAYERS (USES(MIRROR) ? 2 * SIGHT_LAYERS : SIGHT_LAYERS)

// The cosine above which two normals count as one.
#define SAME_NORMAL 0.999999f

// Sets the facing and the marks of *out from its hit.
STAGE void describe_hits(const world* w, const sight* look, survey* restrict out) {
  const ray* r = &look->rays.center;
  out->facing = r->dir;
  out->marks = 0;
  FOR_DISTINCT(id, mask, out->found.instance) {
    global const mjcl_instance* instance = instance_of(w, id);
    const lanei part = mask ? out->found.part : (lanei)0;
    const lane3 own = point_in_instance(instance, r, out->found.t);
    lanei marks = instance->flags & MJCL_GEOM_FOREGROUND ? MARK_FOREGROUND : 0;
    lane3 facing = read3(instance->axes[2]);
    if (is_mesh(instance)) {
      facet corners;
      chart unused;
      const lane3 own_facing = read_triangle(w, instance, own, part, &corners, &unused);
      lanem is_flat = NO_LANES;
      for (int k = 0; USES(COLOR) && k < 3; k++) {
        is_flat |= dot3(unit3(corners.normal[k]), own_facing) > SAME_NORMAL;
      }
      marks |= is_flat ? (lanei)(MARK_MESH | MARK_FLAT) : (lanei)MARK_MESH;
      facing = from_axes(instance->axes, own_facing);
    } else if (instance->shape != MJCL_SHAPE_PLANE) {
      facing = exact_normal(w, id, r, out->found.t, part);
    }
    out->facing = pick3(mask, facing, out->facing);
    out->marks = mask ? marks : out->marks;
  }
}

// Sets all of *out that follows from its hit and its gradient by depth.
INLINE void survey_geometry(const world* w, const sight* look, survey* out, const tally* sums) {
  describe_hits(w, look, out);
  out->value.coverage = (out->marks & MARK_FOREGROUND) != 0 ? (lanef)1.0f : (lanef)0.0f;
  const ray r = look->rays.center;
  const hit* found = &out->found;
  const lane3 forward = read3(look->frustum->axes[2]);
  const lanem is_hit = found->instance >= 0;
  out->value.depth =
      is_hit ? found->t * dot3(r.dir, forward) : (lanef)look->view->calibration.far_m;
  out->depth_slope = (pull){{0.0f, 0.0f}};
  if (!lane_any(is_hit & (out->d.depth != 0.0f))) {
    return;
  }
  const lanef d_depth = only(is_hit, out->d.depth), t = only(is_hit, found->t);
  const lane3 point = ray_point(r, t), force = scale3(forward, d_depth);
  const bool is_simple = is_pinhole(look);
#pragma unroll
  for (int axis = 0; axis < 2; axis++) {
    const lanef slope = is_simple ? distance_slope(look, axis, t, out->facing)
                                  : dot3(forward, surface_step(look, axis, t, out->facing));
    out->depth_slope.along[axis] = only(is_hit, d_depth * slope);
  }
  const lane3 arm = is_simple
                        ? make3(t * sums->seen[0], t * sums->seen[1], t)
                        : into_axes(look->frustum->axes, sub3(point, read3(look->frustum->origin)));
  wrench* total = sums->camera->in_frustum;
  total->force.z -= d_depth;
  total->torque.x -= arm.y * d_depth;
  total->torque.y += arm.x * d_depth;
  if (wants_motion(sums)) {
    push_surface(w, found, &point, &force, is_hit, sums);
  }
}

INLINE void trace_centers(const world* w, const sight* look, selection which, lanem active,
                          hit* found) {
#if USES(SHADER)
  trace_kept(w, look, active, found);
  return;
#endif
  const ray* r = &look->rays.center;
  trace(w, look, which, r, nearest_visible(look, r),
        active ? (lanef)look->view->calibration.far_m : (lanef)-1.0f, found);
}

// The transparent faces in front of an opaque surface, blended as blend_see_through does.
typedef struct {
  lane3 front, back;
  lanef clear;
} blended;

// Takes `d_color`, the gradient by `all.front + all.clear * all.back`, to each transparent face.
// Those that are *front's hits leave their slope there; the others have no edges.
STAGE void see_through_backward(const world* w, const sight* look, const hit* opaque,
                                const lane3* behind, const blended* all, const lane3* d_color,
                                survey* front, const tally* sums) {
  const ray* r = &look->rays.center;
  blended so_far = {grey3(0.0f), *behind, 1.0f};
  for (int id = next_see_through(w, look, -1); id >= 0; id = next_see_through(w, look, id)) {
    global const mjcl_instance* instance = instance_of(w, id);
    const int most_faces = is_mesh(instance) || is_marched(w, id)  ? MAX_PEELS
                           : instance->flags & MJCL_GEOM_TWO_SIDED ? 2
                                                                   : 1;
    lanef t_min = nearest_visible(look, r);
    for (int face = 0; face < most_faces; face++) {
      hit found = no_hit(opaque->t);
      hit_shown(w, look, id, r, t_min, &found);
      t_min = just_beyond(found.t);
      const lanem active = found.instance >= 0;
      if (!lane_any(active)) {
        break;
      }
      const paint p = shade(w, look, r, &found, false, active);
      const lanef alpha = only(active, lane_saturate(p.alpha));
      const lane3 rgb = only3(active, p.rgb);
      lanef share = 1.0f;
      lane3 hidden = grey3(0.0f);
      if (!look_has(w, MJCL_LOOK_ADDITIVE)) {
        const lanef over_clear = lane_inverse(1.0f - alpha);
        const lanef again = all->clear * all->clear * over_clear * lane_inverse(so_far.clear);
        share = so_far.clear + again;
        so_far.front = step3(so_far.front, rgb, alpha * so_far.clear);
        hidden = step3(scale3(so_far.back, again),
                       step3(sub3(all->front, so_far.front), all->back, all->clear), over_clear);
        so_far.back = mix3(so_far.back, rgb, alpha);
        so_far.clear *= 1.0f - alpha;
      }
      const paint d_face = {scale3(*d_color, alpha * share),
                            only(active, dot3(*d_color, sub3(scale3(rgb, share), hidden)))};
      sloped_paint result;
      shade_backward(w, look, &found, false, active, &d_face, &result, sums);

      const lanem is_front = lanes_if(face == 0) & (front->found.instance == id);
      const pull moves = {{-result.slope.along[0], -result.slope.along[1]}};
      pull_camera(look, r, found.t, &moves, NO_LANES, active & !is_front, sums);
      pull_surface(w, look, r, &found, moves, active & !is_front, sums);
      for (int axis = 0; axis < 2; axis++) {
        front->color_slope.along[axis] += only(is_front, result.slope.along[axis]);
      }
    }
  }
}

// Moves the pixels of layers[0] that are behind something transparent to layers[1], and puts that
// in their place. `d_color` is the gradient by the blend of both.
STAGE void survey_see_through(const world* w, const sight* look, const hit* opaque, lanem active,
                              const blended* all, const lane3* d_color, survey layers[2],
                              const tally* sums) {
  survey *front = layers, *behind = layers + 1;
  *behind = *front;
  trace_centers(w, look, ALL_OF_THEM, active, &front->found);
  const lanem is_covered = front->found.instance != behind->found.instance;
  behind->found.instance = is_covered ? behind->found.instance : (lanei)ABSENT;
  behind->d.depth = behind->d.coverage = 0.0f;
  survey_geometry(w, look, behind, sums);

  front->value.color = step3(all->front, all->back, all->clear);
  front->borrowed =
      pick3(is_covered, scale3(behind->value.color, all->clear * all->clear), front->borrowed);
  front->d.color = *d_color;
  front->lit_by = is_covered ? (lanei)0 : front->lit_by;
  for (int axis = 0; axis < 2; axis++) {
    front->color_slope.along[axis] = only(!is_covered, front->color_slope.along[axis]);
  }
  see_through_backward(w, look, opaque, &behind->value.color, all, d_color, front, sums);
}

// Sets the hits and all about colour in a sight's layers. layers[0].d.color is given. `image` is
// what the mirror adds where it is in plain view.
STAGE void survey_color(const world* w, const sight* look, lanem active, const lane3* image,
                        survey layers[2], const tally* sums) {
  survey* front = layers;
  trace_centers(w, look, OPAQUE_ONES, active, &front->found);
  hit opaque = front->found;
  if (!is_mirror_image(look)) {
    stop_at_sky(w, look, &look->rays.center, &opaque);
  }
  const lanem shows = is_mirror_image(look) ? opaque.instance >= 0 : active;
  lane3 added = grey3(0.0f);
  if (image) {
    const lanem on_mirror = (opaque.instance == look->view->mirror) & (opaque.part == 2);
    added = only3(on_mirror, scale3(*image, 1.0f - find_haze(w, look, opaque.t)));
  }

  const lane3 d_color = front->d.color;
  const int first = USES(SHADER) ? -1 : next_see_through(w, look, -1);
  blended all;
  if (first >= 0) {
    layer plain = {{added, 0.0f}, 0.0f};
    add_fragment(w, look, &look->rays.center, &opaque, only(shows, 1.0f), true, &plain);
    canvas back = {plain.sum.rgb, 0.0f};
    second_pass again = {grey3(0.0f), 1.0f};
    for (int id = first; id >= 0; id = next_see_through(w, look, id)) {
      blend_instance(w, look, id, &opaque, 1, &back, &again);
    }
    all = (blended){again.front, back.color, again.clear};
    front->d.color = scale3(d_color, all.clear * all.clear);
  }

  const paint d_paint = {only3(shows, front->d.color), 0.0f};
  sloped_paint result;
  shade_backward(w, look, &opaque, true, shows, &d_paint, &result, sums);
  front->value.color = add3(only3(shows, result.color.rgb), added);
  front->borrowed = added;
  front->color_slope = result.slope;
  front->lit_by = result.lit_by;
  if (first >= 0) {
    survey_see_through(w, look, &opaque, active, &all, &d_color, layers, sums);
  }
}

// The layers of a mirror's image, and in *image its colour. Only here, and where things are
// transparent, can the sum be clamped; so only here is the picture painted ahead of its reverse.
STAGE void survey_mirror(const world* w, const sight sights[2], lanem active, survey layers[LAYERS],
                         lane3* image, const tally* sums) {
  canvas picture, painted;
  paint_sight(w, sights, active, &picture, 0);
  const lanem in_mirror = picture.mirror_share > 0.0f;
  *image = grey3(0.0f);
  if (!lane_any(in_mirror)) {
    return;
  }
  paint_sight(w, sights + 1, in_mirror, &painted, 0);
  *image = only3(in_mirror, painted.color);
  layers[0].d.color =
      saturate_backward(step3(picture.color, *image, picture.mirror_share), layers[0].d.color);

  survey* front = layers + LAYERS - SIGHT_LAYERS;
  front->d = (channels){scale3(layers[0].d.color, picture.mirror_share), 0.0f, 0.0f};
  survey_color(w, sights + 1, in_mirror, 0, front, sums);
  survey_geometry(w, sights + 1, front, sums);
  front->found.instance = in_mirror ? front->found.instance : (lanei)ABSENT;
}

// The sights' rays and layers[0].d are given, and the layers are ABSENT.
STAGE void survey_packet(const world* w, const sight sights[2], bool has_image, lanem active,
                         survey layers[LAYERS], const tally* sums) {
  survey* front = layers;
  if (USES(COLOR)) {
    front->borrowed = grey3(0.0f);
    lane3 image;
    if (USES(MIRROR) && has_image) {
      survey_mirror(w, sights, active, layers, &image, sums);
    }
    survey_color(w, sights, active, has_image ? &image : 0, front, sums);
    front->value.color = film_color(front->value.color);
  } else {
    trace_centers(w, sights, ALL_OF_THEM, active, &front->found);
    front->lit_by = 0;
  }
  survey_geometry(w, sights, front, sums);
  front->found.instance = active ? front->found.instance : (lanei)ABSENT;
}
