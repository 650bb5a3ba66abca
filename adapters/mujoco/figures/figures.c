#include "adapters/mujoco/adapter.h"
#include "status.h"

// Keeps a link of no length from dividing by zero.
#define LEAST_HALF_LENGTH_M 1e-9f

mjcl_status mjcl_add_figure(mjcl_mujoco* adapter, const mjcl_figure* figure, int64_t most_geoms,
                            mjcl_error* error) {
  mjcl_figures* figures = &adapter->figures;
  MJCL_REQUIRE((uint64_t)most_geoms <= MJCL_MAX_GEOMS - figures->most_geoms,
               "the tendons, flex edges and flex vertices need more than %d geoms", MJCL_MAX_GEOMS);
  mjcl_figure* added = MJCL_LIST_ADD(&figures->all);
  if (!added) {
    return MJCL_NO_MEMORY("the tendons");
  }
  *added = *figure;
  added->most_geoms = (size_t)most_geoms;
  figures->most_geoms += (size_t)most_geoms;
  return MJCL_OK;
}

void mjcl_draw_figures(mjcl_sketch* sketch) {
  const mjcl_figures* figures = &sketch->adapter->figures;
  for (size_t i = 0; i < figures->all.count; i++) {
    figures->all.items[i].draw(&figures->all.items[i], sketch);
  }
}

void mjcl_draw_link(mjcl_sketch* sketch, const mjcl_figure* figure, mjcl_vec from, mjcl_vec to) {
  // Only the wrap points of another model can ask for more.
  if (sketch->count == sketch->adapter->figures.most_geoms) {
    return;
  }
  mjcl_geom* geom = &sketch->geoms[sketch->count++];
  *geom = figure->geom;
  const mjcl_vec span = mjcl_minus(to, from), axis = mjcl_unit(span);
  geom->size[2] = (float)(mjcl_length(span) / 2);
  if (figure->stretches_texture) {
    geom->material.texture_scale[2] = 1 / fmaxf(geom->size[2], LEAST_HALF_LENGTH_M);
  }

  // The geom is on the world body, which a caller's xpos and xquat may have moved.
  const mjcl_pose world = mjcl_body_pose(&sketch->poses, 0);
  const mjcl_vec middle = mjcl_minus(mjcl_along(from, span, 0.5), world.pos);
  const mjcl_vec z = mjcl_unrotate(world.quat, axis);
  mjcl_store(mjcl_unrotate(world.quat, middle), geom->pos);
  // The least turn from +z, which decides where a texture's seam is.
  const mjcl_vec turn = mjcl_unit((mjcl_vec){1 + z.z, -z.y, z.x});
  const bool is_reversed = z.z < 0 && z.x == 0 && z.y == 0;
  mjcl_store(is_reversed ? (mjcl_vec){0, 1, 0} : turn, geom->quat);
}

mjcl_vec mjcl_site_position(const mjcl_sketch* sketch, int64_t site) {
  const mjcl_model* m = &sketch->adapter->model;
  return mjcl_pose_point(mjcl_body_pose(&sketch->poses, mjcl_int(&m->site_bodyid, site)),
                         mjcl_vec_at(&m->site_pos, site));
}

uint32_t mjcl_site_foreground_flag(const mjcl_mujoco* adapter, int64_t site) {
  return mjcl_foreground_flag(adapter, &adapter->model.site_bodyid, site, 1);
}
