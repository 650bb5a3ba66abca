#include "oracle.h"

#define GEOMETRY_TOLERANCE 1e-4
#define EDGE_MARGIN_PX 0.05
// The most by which a shadow's edge may be out of place.
#define SHADOW_MARGIN_PX 0.1

static const double kCorners[4][2] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

//-------------------------------------------------------------------------------------------- rays

ray ray_through(double x_px, double y_px) {
  const mjcl_camera* camera = &rig.cameras[0];
  const double focal_px = HEIGHT / (2 * tan(camera->fovy_rad / 2.0));
  const vec direction = xyz((x_px - WIDTH / 2.0) / focal_px, (HEIGHT / 2.0 - y_px) / focal_px, -1);
  return (ray){load(camera->mount.pos), rotate(camera->quat, direction)};
}

ray ray_of_pixel(size_t pixel, double right_px, double down_px) {
  const size_t row = pixel / WIDTH;
  return ray_through((double)(pixel % WIDTH) + 0.5 + right_px, (double)row + 0.5 + down_px);
}

static vec along(ray r, double distance) { return add(r.origin, times(r.direction, distance)); }

//------------------------------------------------------------------------ shapes, in their own
// frame

typedef struct search {
  ray r;
  bool sees_backs;
  double distance;  // of the nearest surface so far
  vec normal;
} search;

static void offer(search* s, double distance, vec normal) {
  if (distance > 0 && distance < s->distance) {
    s->distance = distance;
    s->normal = unit(normal);
  }
}

// Where the ray enters |(p - centre) / radii| = 1; NaN if it misses. An infinite radius gives a
// tube.
static double enter_quadric(ray r, vec centre, vec radii, vec* normal) {
  const vec origin = over(sub(r.origin, centre), radii);
  const vec direction = over(r.direction, radii);
  const double a = dot(direction, direction);
  const double b = dot(origin, direction);
  const double distance = (-b - sqrt(b * b - a * (dot(origin, origin) - 1))) / a;
  *normal = over(add(origin, times(direction, distance)), radii);
  return distance;
}

static void offer_ellipsoid(search* s, vec centre, vec radii) {
  vec normal;
  const double distance = enter_quadric(s->r, centre, radii, &normal);
  offer(s, distance, normal);
}

static void offer_tube(search* s, vec size) {
  vec normal;
  const double distance = enter_quadric(s->r, all(0), xyz(size.x, size.y, INFINITY), &normal);
  if (fabs(along(s->r, distance).z) <= size.z) {
    offer(s, distance, normal);
  }
}

// Where the ray crosses dot(p, normal) = offset; NaN if that is from a side it cannot see.
static double cross_plane(const search* s, vec normal, double offset) {
  const double approach = dot(s->r.direction, normal);
  return approach < 0 || s->sees_backs ? (offset - dot(s->r.origin, normal)) / approach : NAN;
}

static void offer_plane(search* s, vec size) {
  const double distance = cross_plane(s, xyz(0, 0, 1), 0);
  const vec p = along(s->r, distance);
  if ((size.x == 0 || fabs(p.x) <= size.x) && (size.y == 0 || fabs(p.y) <= size.y)) {
    offer(s, distance, xyz(0, 0, 1));
  }
}

static void offer_cylinder(search* s, vec size) {
  offer_tube(s, size);
  for (int side = -1; side <= 1; side += 2) {
    const double distance = cross_plane(s, xyz(0, 0, side), size.z);
    const vec p = over(along(s->r, distance), size);
    if (hypot(p.x, p.y) <= 1) {
      offer(s, distance, xyz(0, 0, side));
    }
  }
}

static void offer_box(search* s, vec size) {
  const vec normals[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  for (int face = 0; face < 6; face++) {
    const double distance = cross_plane(s, normals[face], fabs(dot(normals[face], size)));
    if (largest(over(along(s->r, distance), size)) <= 1 + 1e-9) {
      offer(s, distance, normals[face]);
    }
  }
}

static void offer_mesh(search* s, const mjcl_mesh* mesh, vec scale) {
  for (size_t face = 0; face < mesh->face_count; face++) {
    const uint32_t* corners = mesh->faces + 3 * face;
    vec p[3];
    for (int i = 0; i < 3; i++) {
      p[i] = mul(load(mesh->vertices + 3 * (size_t)corners[i]), scale);
    }
    const vec area = cross(sub(p[1], p[0]), sub(p[2], p[0]));
    const double distance = cross_plane(s, area, dot(area, p[0]));
    const vec point = along(s->r, distance);
    bool is_inside = distance > 0 && distance < s->distance;
    vec smooth = all(0);
    for (int i = 0; i < 3 && is_inside; i++) {
      const double weight =
          dot(area, cross(sub(p[(i + 1) % 3], point), sub(p[(i + 2) % 3], point)));
      is_inside = weight >= -1e-9 * dot(area, area);
      if (mesh->normals) {
        smooth = add(smooth, times(load(mesh->normals + 3 * (size_t)corners[i]), weight));
      }
    }
    if (is_inside) {
      offer(s, distance, mesh->normals ? over(smooth, scale) : area);
    }
  }
}

static void offer_geom(search* s, const mjcl_geom* geom) {
  const vec size = load(geom->size);
  switch (geom->shape) {
    case MJCL_SHAPE_PLANE:
      offer_plane(s, size);
      break;
    case MJCL_SHAPE_SPHERE:
      offer_ellipsoid(s, all(0), all(size.x));
      break;
    case MJCL_SHAPE_CAPSULE:
      offer_tube(s, xyz(size.x, size.x, size.z));
      offer_ellipsoid(s, xyz(0, 0, size.z), all(size.x));
      offer_ellipsoid(s, xyz(0, 0, -size.z), all(size.x));
      break;
    case MJCL_SHAPE_ELLIPSOID:
      offer_ellipsoid(s, all(0), size);
      break;
    case MJCL_SHAPE_CYLINDER:
      offer_cylinder(s, size);
      break;
    case MJCL_SHAPE_BOX:
      offer_box(s, size);
      break;
    case MJCL_SHAPE_MESH:
      offer_mesh(s, &rig.meshes[geom->mesh], largest(size) == 0 ? all(1) : size);
      break;
    default:
      break;
  }
}

//------------------------------------------------------------------------------------------- scene

static hit trace(ray r, double limit, bool is_shadow_ray) {
  hit nearest = {.distance = limit};
  for (uint32_t index = 0; index < rig.scene.geom_count; index++) {
    const mjcl_geom* geom = &rig.geoms[index];
    if (is_shadow_ray && (geom->flags & MJCL_GEOM_NO_SHADOW)) {
      continue;
    }
    const float* body_quat = rig.body_quat[geom->body];
    const vec origin_body = unrotate(body_quat, sub(r.origin, load(rig.body_pos[geom->body])));
    search s = {.r = {unrotate(geom->quat, sub(origin_body, load(geom->pos))),
                      unrotate(geom->quat, unrotate(body_quat, r.direction))},
                .sees_backs = is_shadow_ray,
                .distance = nearest.distance};
    offer_geom(&s, geom);
    if (s.distance < nearest.distance) {
      nearest = (hit){.geom = geom,
                      .distance = s.distance,
                      .point = along(r, s.distance),
                      .normal = rotate(body_quat, rotate(geom->quat, s.normal)),
                      .point_geom = along(s.r, s.distance),
                      .normal_geom = s.normal};
    }
  }
  return nearest;
}

hit first_hit(ray r) { return trace(r, rig.cameras[0].far_m, false); }

static hit hit_near_pixel(size_t pixel, int corner, double margin_px) {
  return first_hit(
      ray_of_pixel(pixel, margin_px * kCorners[corner][0], margin_px * kCorners[corner][1]));
}

bool clear_hit(size_t pixel, hit* hit_out) {
  *hit_out = first_hit(ray_of_pixel(pixel, 0, 0));
  for (int corner = 0; corner < 4; corner++) {
    const hit other = hit_near_pixel(pixel, corner, EDGE_MARGIN_PX);
    if (other.geom != hit_out->geom || length(sub(other.normal, hit_out->normal)) > 0.03) {
      return false;
    }
  }
  return true;
}

//------------------------------------------------------------------------------------------ lights

static vec light_pos(const mjcl_light* light) {
  const uint32_t body = light->mount.body;
  return add(load(rig.body_pos[body]), rotate(rig.body_quat[body], load(light->mount.pos)));
}

static vec light_axis(const mjcl_light* light) {
  return light->kind == MJCL_LIGHT_HEAD
             ? rotate(rig.cameras[0].quat, xyz(0, 0, -1))
             : rotate(rig.body_quat[light->mount.body], load(light->direction));
}

static bool has_place(const mjcl_light* light) {
  return light->kind == MJCL_LIGHT_SPOT || light->kind == MJCL_LIGHT_POINT;
}

static vec towards_light(const mjcl_light* light, vec point) {
  return has_place(light) ? unit(sub(light_pos(light), point)) : times(light_axis(light), -1);
}

static double light_strength(const mjcl_light* light, vec point) {
  if (!has_place(light)) {
    return 1;
  }
  const double distance = length(sub(light_pos(light), point));
  const double falloff = 1 / dot(load(light->attenuation), xyz(1, distance, distance * distance));
  if (light->kind == MJCL_LIGHT_POINT) {
    return falloff;
  }
  const double cosine = -dot(towards_light(light, point), light_axis(light));
  return acos(fmin(cosine, 1)) <= light->cutoff_rad ? falloff * pow(cosine, light->exponent) : 0;
}

vec light_term(const mjcl_light* light, const hit* h) {
  const mjcl_material* material = &h->geom->material;
  const vec to_light = towards_light(light, h->point);
  const vec to_camera = unit(sub(load(rig.cameras[0].mount.pos), h->point));
  const double facing = fmax(dot(h->normal, to_light), 0);
  const double aligned = fmax(dot(h->normal, unit(add(to_light, to_camera))), 0);
  const double highlight =
      facing > 0 ? material->specular * pow(aligned, 128.0 * material->shininess) : 0;
  const vec matte = add(load(light->ambient), times(load(light->diffuse), facing));
  const vec term = add(mul(matte, load(material->rgba)), times(load(light->specular), highlight));
  return times(term, light_strength(light, h->point));
}

// The window's sides are known only for a light that points along z.
static bool is_in_window(const mjcl_light* light, vec from_light, double ahead_m) {
  const double half_width = light->shadow_window * (has_place(light) ? ahead_m : 1);
  return fabs(from_light.x) <= half_width && fabs(from_light.y) <= half_width;
}

bool is_shadowed(const mjcl_light* light, const hit* h) {
  if (!light->casts_shadow || (rig.scene.look.flags & MJCL_LOOK_NO_SHADOWS)) {
    return false;
  }
  const vec to_light = towards_light(light, h->point);
  const vec from_light = sub(h->point, light_pos(light));
  double reach_m = has_place(light) ? length(from_light) : INFINITY;
  if (light->shadow_window > 0) {
    const double ahead_m = dot(from_light, light_axis(light));
    if (!is_in_window(light, from_light, ahead_m)) {
      return false;
    }
    reach_m = (ahead_m - light->shadow_near_m) / -dot(to_light, light_axis(light));
  }
  const ray r = {add(h->point, times(h->normal, 1e-6)), to_light};
  return trace(r, reach_m, true).geom != NULL;
}

static vec shade(const hit* h) {
  if (!h->geom) {
    return load(rig.scene.look.background);
  }
  const mjcl_material* material = &h->geom->material;
  vec sum = times(load(material->rgba), material->emission + rig.scene.look.ambient);
  for (uint32_t index = 0; index < rig.scene.light_count; index++) {
    if (!is_shadowed(&rig.lights[index], h)) {
      sum = add(sum, light_term(&rig.lights[index], h));
    }
  }
  return xyz(clamp01(sum.x), clamp01(sum.y), clamp01(sum.z));
}

//------------------------------------------------------------------------------------- comparisons

size_t assert_geometry_matches(void) {
  rig_render();
  size_t count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    hit h;
    if (!clear_hit(pixel, &h)) {
      continue;
    }
    const int32_t id = h.geom ? h.geom->object_id : -1;
    const int32_t type = rig.frames.segmentation[2 * pixel + 1];
    const double depth = rig.frames.depth[pixel];
    const vec normal = load(rig.frames.normal + 3 * pixel);
    const bool matches = object_at(pixel) == id && type == (h.geom ? OBJECT_TYPE : -1) &&
                         fabs(depth - h.distance) <= GEOMETRY_TOLERANCE &&
                         length(sub(normal, h.normal)) <= GEOMETRY_TOLERANCE;
    if (!matches) {
      ck_abort_msg(
          "row %zu, column %zu has object %d of type %d at %.6f, normal (%.6f %.6f %.6f), "
          "not object %d at %.6f, normal (%.6f %.6f %.6f)",
          pixel / WIDTH, pixel % WIDTH, object_at(pixel), type, depth, normal.x, normal.y, normal.z,
          id, h.distance, h.normal.x, h.normal.y, h.normal.z);
    }
    count += h.geom != NULL;
  }
  return count;
}

// Whether the edge of a shadow or of a spot's cone passes close to the pixel's centre.
static bool is_near_jump(size_t pixel, vec color) {
  for (int corner = 0; corner < 4; corner++) {
    const hit other = hit_near_pixel(pixel, corner, SHADOW_MARGIN_PX);
    if (largest(sub(shade(&other), color)) > 0.03) {
      return true;
    }
  }
  return false;
}

size_t assert_shading_matches(void) {
  rig_render();
  size_t count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    hit h;
    if (clear_hit(pixel, &h) && !is_near_jump(pixel, shade(&h))) {
      assert_color(pixel, shade(&h), COLOR_TOLERANCE);
      count += h.geom != NULL;
    }
  }
  return count;
}

size_t shadowed_pixel_count(const mjcl_geom* geom, const mjcl_light* light) {
  size_t count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    const hit h = first_hit(ray_of_pixel(pixel, 0, 0));
    count += h.geom && h.geom == geom && dot(h.normal, towards_light(light, h.point)) > 0.1 &&
             is_shadowed(light, &h);
  }
  return count;
}
