// Finds each flex vertex as a weighted sum of points on bodies.
//
// The way that an interpolated flex blends its nodes changes between releases, but is linear in
// all of them. So the weights are measured: move one body, and see how far each vertex goes.
#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// Well above the rounding of a probe, and well below anything that could be seen.
#define LEAST_WEIGHT 1e-9
// These two are shares of the model's extent. The weights are rounded to floats.
#define LEAST_REMAINDER 1e-6
#define MOST_ERROR 1e-4

typedef struct {
  mjcl_mujoco* adapter;
  void* data;           // an mjData, in qpos0 until the weights are checked
  mjcl_poses poses;     // in it
  mjcl_array vertices;  // in it
  MJCL_LIST(mjcl_vec) rest;
  MJCL_LIST(mjcl_vec) remainders;  // what the pulls so far leave of `rest`
  mjcl_pulls pulls;
} probe;

static void update(const probe* p) {
  const mjcl_engine* engine = &p->adapter->model.engine;
  engine->mj_kinematics(engine->model, p->data);
  engine->mj_comPos(engine->model, p->data);
  engine->mj_flex(engine->model, p->data);
}

static mjcl_status weigh_node(probe* p, int64_t flex, int64_t node, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  const int64_t body = mjcl_int(&m->flex_nodebodyid, node);
  MJCL_REQUIRE((uint64_t)body < m->body_parentid.count, "flex %d has a node on body %d, of %zu",
               (int)flex, (int)body, m->body_parentid.count);
  double* x = (double*)MJCL_DATA(m, p->data, xpos) + 3 * body;
  const double rest_x = *x;
  *x += 1;
  m->engine.mj_flex(m->engine.model, p->data);
  *x = rest_x;

  const mjcl_vec point_body = mjcl_vec_at(&m->flex_node, node);
  const mjcl_vec point_world = mjcl_pose_point(mjcl_body_pose(&p->poses, body), point_body);
  const int64_t first = mjcl_int(&m->flex_vertadr, flex);
  for (int64_t vertex = first; vertex < first + mjcl_int(&m->flex_vertnum, flex); vertex++) {
    const double weight = mjcl_vec_at(&p->vertices, vertex).x - p->rest.items[vertex].x;
    if (fabs(weight) > LEAST_WEIGHT) {
      p->remainders.items[vertex] = mjcl_along(p->remainders.items[vertex], point_world, -weight);
      MJCL_TRY(mjcl_add_pull(&p->pulls, vertex, body, weight, point_body, error));
    }
  }
  return MJCL_OK;
}

// Pinned nodes share a body, and were weighed together as if they all were where the first is.
// What that leaves over is a direction in the body: the difference between two of its points.
static mjcl_status add_remainders(probe* p, int64_t flex, int64_t body, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  const mjcl_quat quat = mjcl_body_pose(&p->poses, body).quat;
  const int64_t first = mjcl_int(&m->flex_vertadr, flex);
  for (int64_t vertex = first; vertex < first + mjcl_int(&m->flex_vertnum, flex); vertex++) {
    const mjcl_vec remainder = p->remainders.items[vertex];
    if (mjcl_length(remainder) > LEAST_REMAINDER * mjcl_real(&m->extent, 0)) {
      MJCL_TRY(mjcl_add_pull(&p->pulls, vertex, body, 1, mjcl_unrotate(quat, remainder), error));
      MJCL_TRY(mjcl_add_pull(&p->pulls, vertex, body, -1, (mjcl_vec){0}, error));
    }
  }
  return MJCL_OK;
}

static mjcl_status weigh_nodes(probe* p, int64_t flex, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  const int64_t first = mjcl_int(&m->flex_nodeadr, flex);
  int64_t shared_body = -1;
  for (int64_t node = first; node < first + mjcl_int(&m->flex_nodenum, flex); node++) {
    const int64_t body = mjcl_int(&m->flex_nodebodyid, node);
    int64_t first_on_body = first;
    while (mjcl_int(&m->flex_nodebodyid, first_on_body) != body) {
      first_on_body++;
    }
    if (first_on_body == node) {
      MJCL_TRY(weigh_node(p, flex, node, error));
    } else {
      shared_body = body;
    }
  }
  return shared_body >= 0 ? add_remainders(p, flex, shared_body, error) : MJCL_OK;
}

static mjcl_status add_flex(probe* p, int64_t flex, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  const int64_t first = mjcl_int(&m->flex_vertadr, flex), count = mjcl_int(&m->flex_vertnum, flex);
  MJCL_REQUIRE(mjcl_rows(&m->flex_vertbodyid, first, count, 1),
               "the vertices of flex %d are not among the model's", (int)flex);
  if (mjcl_int(&m->flex_interp, flex)) {
    return weigh_nodes(p, flex, error);
  }
  for (int64_t vertex = first; vertex < first + count; vertex++) {
    MJCL_TRY(mjcl_add_pull(&p->pulls, vertex, mjcl_int(&m->flex_vertbodyid, vertex), 1,
                           mjcl_vec_at(&m->flex_vert, vertex), error));
  }
  return MJCL_OK;
}

// Compares with MuJoCo's vertices in a pose where every joint has moved.
static mjcl_status warn_of_errors(const probe* p, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  for (size_t i = 0; i < m->qpos0.count; i++) {
    ((double*)MJCL_DATA(m, p->data, qpos))[i] += 0.1 * sin((double)(i * i + 1));
  }
  update(p);
  const double most_error_m = MOST_ERROR * fmax(mjcl_real(&m->extent, 0), 1);
  for (int64_t flex = 0; (size_t)flex < m->flex_dim.count; flex++) {
    const int64_t first = mjcl_int(&m->flex_vertadr, flex);
    bool is_off = false;
    for (int64_t vertex = first; vertex < first + mjcl_int(&m->flex_vertnum, flex); vertex++) {
      const mjcl_vec ours =
          mjcl_bound_vertex(&p->adapter->deformables.flex_binding, &p->poses, vertex);
      is_off |= mjcl_distance(ours, mjcl_vec_at(&p->vertices, vertex)) > most_error_m;
    }
    if (is_off) {
      MJCL_TRY(mjcl_warn(p->adapter, error,
                         "flex %d is drawn in roughly its shape: its vertices could not be written "
                         "as fixed blends of its bodies",
                         (int)flex));
    }
  }
  return MJCL_OK;
}

static mjcl_status bind(probe* p, mjcl_error* error) {
  const mjcl_model* m = &p->adapter->model;
  mjcl_deformables* deformables = &p->adapter->deformables;
  const size_t count = m->flex_vertbodyid.count, body_count = m->body_parentid.count;
  if (!MJCL_LIST_RESIZE(&p->rest, count) || !MJCL_LIST_RESIZE(&p->remainders, count) ||
      !MJCL_LIST_RESIZE(&deformables->flex_rest_pose, 3 * count)) {
    return MJCL_NO_MEMORY("the flexes");
  }
  p->poses.pos = MJCL_REALS((const double*)MJCL_DATA(m, p->data, xpos), 3 * body_count);
  p->poses.quat = MJCL_REALS((const double*)MJCL_DATA(m, p->data, xquat), 4 * body_count);
  p->vertices = MJCL_REALS((const double*)MJCL_DATA(m, p->data, flexvert_xpos), 3 * count);
  update(p);
  for (size_t i = 0; i < count; i++) {
    p->rest.items[i] = p->remainders.items[i] = mjcl_vec_at(&p->vertices, (int64_t)i);
    mjcl_store(p->rest.items[i], deformables->flex_rest_pose.items + 3 * i);
  }
  for (int64_t flex = 0; (size_t)flex < m->flex_dim.count; flex++) {
    MJCL_TRY(add_flex(p, flex, error));
  }
  MJCL_TRY(mjcl_bind(&deformables->flex_binding, &p->pulls, count, error));
  return warn_of_errors(p, error);
}

mjcl_status mjcl_bind_flexes(mjcl_mujoco* adapter, mjcl_error* error) {
  if (adapter->deformables.flex_rest_pose.count > 0) {
    return MJCL_OK;
  }
  const mjcl_engine* engine = &adapter->model.engine;
  probe p = {.adapter = adapter, .data = engine->mj_makeData(engine->model)};
  if (!p.data) {
    return MJCL_NO_MEMORY("an mjData");
  }
  const mjcl_status status = bind(&p, error);
  if (status != MJCL_OK) {
    adapter->deformables.flex_rest_pose.count = 0;
  }
  engine->mj_deleteData(p.data);
  free(p.rest.items);
  free(p.remainders.items);
  free(p.pulls.items);
  return status;
}
