// Floors and tables fill much of a picture, and their pixels share the corners of a few cells.
// Where a packet lies within 3 x 3 cells, those 16 corners are lit once, a corner to a lane, and
// the next packets mostly need the same ones.

// Cells along each side of a block. A single lane holds none.
#define BLOCK_CELLS (PACKET_SIDE - 1)

// One face of a plane or a box, along the instance's axes a and b.
typedef struct {
  int part, a, b;
  float side;     // which of the two along the third axis: 1 or -1
  float winding;  // the sign of b
  float start_a, start_b;
} face;

STAGE void light_block(const world* w, const sight* look, const face* f, int4 key,
                       lit_block* block) {
  global const mjcl_instance* instance = instance_of(w, key.x);
  global const mjcl_geom* geom = geom_of(w, key.x);
  const lanef a =
      cell_side((float)key.z + LANE_COLUMN, f->start_a, geom->cell_m[f->a], instance->size[f->a]);
  const lanef b =
      cell_side((float)key.w + LANE_ROW, f->start_b, geom->cell_m[f->b], instance->size[f->b]);
  const float3 normal = f->side * load3(instance->axes[f->part]);
  const lane3 middle = spread3(load3(instance->pos) + instance->size[f->part] * normal);
  surface s;
  light_at_pixel(step3(step3(middle, read3(instance->axes[f->a]), a), read3(instance->axes[f->b]),
                       f->winding * b),
                 spread3(normal), &s);
  set_material(w, look, key.x, &s);

  lighting sums;
  start_lighting(1, w, look, &s, &sums);

  block->shadow_count = 0;
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    add_light(light, aim_of(w, look, id), &s, light->casts_shadow, ALL_LANES, &sums);
    if (lane_any(largest3(sums.total) > 0.0f)) {
      block->lights[block->shadow_count] = id;
      block->fences[block->shadow_count] =
          instance->shape == MJCL_SHAPE_PLANE ? find_fence(w, look, key.x, id) : NO_FENCE;
      block->terms[block->shadow_count++] = sums.total;
      sums.total = grey3(0.0f);
    }
  }
  block->unshadowed = saturate3(sums.shadowless[0]);
  for (int i = 0; i < block->shadow_count; i++) {
    block->unshadowed = add3(block->unshadowed, block->terms[i]);
  }
  block->key = key;
  block->start_m = (float2)(f->start_a, f->start_b);
}

INLINE lane3 blend_corners(lane3 values, const lanei corners[3], const lanef weights[3]) {
  lane3 sum = grey3(0.0f);
#pragma unroll
  for (int k = 0; k < 3; k++) {
#define AT_CORNER(channel) as_lanef(lane_permute(as_lanei(values.channel), corners[k]))
    sum = step3(sum, make3(AT_CORNER(x), AT_CORNER(y), AT_CORNER(z)), weights[k]);
#undef AT_CORNER
  }
  return sum;
}

// False if the `active` lanes are on more than one face.
INLINE bool find_face(const sight* look, uint id, global const mjcl_instance* instance,
                      global const mjcl_geom* geom, lane3 own, lanei part, lanem active, face* f) {
  *f = (face){2, 0, 1, 1.0f, 1.0f};
  if (instance->shape == MJCL_SHAPE_BOX) {
    const lanei code = 2 * part - (as_lanei(box_winding(own, part)) >> 31);
    const int chosen = lane_highest(active ? code : (lanei)0);
    if (lane_any(active & (code != chosen))) {
      return false;
    }
    const int axis = chosen / 2;
    const float winding = chosen % 2 ? -1.0f : 1.0f;
    *f = (face){axis, axis == 0, axis == 2 ? 1 : 2, axis == 1 ? -winding : winding, winding};
  } else if (look->block->key.x == (int)id) {
    f->start_a = look->block->start_m.x;
    f->start_b = look->block->start_m.y;
    return true;
  }
  f->start_a = cell_start(instance, geom, f->a, load3(look->camera->origin));
  f->start_b = cell_start(instance, geom, f->b, load3(look->camera->origin));
  return true;
}

// Has the sight's block hold the cells (a, b) of the `active` lanes. False if no block can.
INLINE bool reach_cells(const world* w, const sight* look, uint id, const face* f, lanei a, lanei b,
                        lanem active) {
  lit_block* block = look->block;
  const int face_code = f->side > 0.0f ? f->part : ~f->part;
  const laneu reach = GREATER(as_laneu(a - block->key.z), as_laneu(b - block->key.w));
  if (block->key.x == (int)id && block->key.y == face_code &&
      !lane_any(active & (reach >= BLOCK_CELLS))) {
    return true;
  }
  const lanei none = INT_MIN;
  const int4 ends =
      lane_highest4(active ? a : none, active ? b : none, active ? -a : none, active ? -b : none);
  const int2 spare = BLOCK_CELLS - 1 - (ends.xy + ends.zw);
  if (spare.x < 0 || spare.y < 0) {
    return false;
  }
  light_block(w, look, f, (int4)(id, face_code, -ends.zw - spare / 2), block);
  return true;
}

// Cells are numbered within this, which is far past where a float can tell them apart.
INLINE lanei cell_number(lanef cells) {
  return to_lanei(lane_clamp(lane_floor(cells), -1e8f, 1e8f));
}

// The share of a light that does not reach a face.
STAGE lanef lost_light(const world* w, const sight* look, uint id, uint light, const float3* normal,
                       const ray* r, const hit* found, lanem active) {
  surface s;
  s.facing = spread3(*normal);
  s.convex = id;
  s.flags = instance_of(w, id)->flags;
  const lane3 above = lifted(ray_point(*r, found->t), s.facing, found->t);
  const lanem dark = in_shadow(w, look, light, &s, &above, id, active);
  return lane_pick(dark, 1.0f, 1.0f - through_volumes(w, light, above, active & !dark));
}

STAGE bool paint_face(const world* w, const sight* look, uint id, const ray* r, const hit* found,
                      lanem active, paint* restrict color) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_geom* geom = geom_of(w, id);
  const lane3 own = point_in_instance(instance, r, found->t);
  face f;
  if (!find_face(look, id, instance, geom, own, found->part, active, &f)) {
    return false;
  }
  const lanef a_m = component3(own, f.a), b_m = f.winding * component3(own, f.b);
  const float2 width = (float2)(geom->cell_m[f.a], geom->cell_m[f.b]);
  const float2 size = (float2)(instance->size[f.a], instance->size[f.b]);
  const lanef cells_a = in_cells(a_m, f.start_a, width.x),
              cells_b = in_cells(b_m, f.start_b, width.y);
  const lanei a = cell_number(cells_a), b = cell_number(cells_b);
  if (!reach_cells(w, look, id, &f, a, b, active)) {
    return false;
  }

  // Only the cells at the rim may be cut short.
  lanef along_a = cells_a - lane_floor(cells_a), along_b = cells_b - lane_floor(cells_b);
  const float2 rim_m = size - width;
  if (lane_any(active & (lane_max(lane_abs(a_m) - rim_m.x, lane_abs(b_m) - rim_m.y) > 0.0f))) {
    along_a = way_across(find_cell(a_m, f.start_a, width.x, size.x));
    along_b = way_across(find_cell(b_m, f.start_b, width.y, size.y));
  }
  lanef weights[3];
  const lanem is_far = cell_weights(along_a, along_b, weights);
  const lit_block* block = look->block;
  const lanei low = a - block->key.z + PACKET_SIDE * (b - block->key.w);
  const lanei corners[3] = {is_far ? low + PACKET_SIDE + 1 : low, low + 1, low + PACKET_SIDE};

  const float3 normal = f.side * load3(instance->axes[f.part]);
  lane3 light = blend_corners(block->unshadowed, corners, weights);
  for (int i = 0; i < block->shadow_count; i++) {
    // A packet that may be copied needs its bins logged, however clear it is here.
    if (!SDF_USES(VOLUMES) && !look->log &&
        !lane_any(active & is_fenced_in(block->fences + i, own, found->t))) {
      continue;
    }
    const lanef lost = lost_light(w, look, id, block->lights[i], &normal, r, found, active);
    if (lane_any(lost > 0.0f)) {
      light = step3(light, blend_corners(block->terms[i], corners, weights), -lost);
    }
  }
  color->rgb = pick3(active, light, color->rgb);
  if (is_textured(w, id)) {
    surface s;
    s.facing = spread3(normal);
    set_texel(w, look, id, r, found->t, &own, found->part, 0, &s);
    apply_texture(w, texture_id(w, id), &s.texel, active, false, color);
  }
  return true;
}

// Paints the `active` lanes, which hit the opaque instance `id`, if a block can serve them. Blocks
// round differently, so that must depend on this packet alone, and never on the last one's block.
INLINE bool paint_from_block(const world* w, const sight* look, uint id, const ray* r,
                             const hit* found, lanem active, paint* color) {
  // The backward pass has no blocks, and builds sooner without their code.
  if (BLOCK_CELLS == 0 || USES(GRADIENT) || !look->block) {
    return false;
  }
  global const mjcl_instance* instance = instance_of(w, id);
  if (!has_cells(w, look, id) || instance->flags & (MJCL_GEOM_UNLIT | MJCL_GEOM_TWO_SIDED)) {
    return false;
  }
  // A block is not worth lighting for a box that shares its packets.
  const bool is_large =
      instance->shape == MJCL_SHAPE_PLANE || !lane_any(found->instance != (int)id);
  return is_large && paint_face(w, look, id, r, found, active, color);
}

INLINE uint shadow_light_count(const world* w) {
  uint count = 0;
  for (uint id = 0; id < w->job->light_count; id++) {
    count += light_of(w, id)->casts_shadow != 0;
  }
  return count;
}
