// From the three kinds of state to body poses and figures.
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum {
  MAX_THREADS = 32,
  // Below this many bodies to pose and geoms to make, a thread costs more than it saves.
  WORK_PER_THREAD = 2048,
};

// Some environments of a batch, on their way into the arrays that the core takes.
typedef struct {
  const mjcl_mujoco* adapter;
  const mjcl_mujoco_states* states;
  size_t first, count;  // among the environments that are rendered
  float* pos;
  float* quat;
  mjcl_geom* geoms;  // (count x most_geoms) of the figures
  size_t* geom_counts;
  mjcl_poser poser;  // zeroed if no state needs kinematics
} part;

static size_t state_index(const mjcl_mujoco_states* states, size_t rendered) {
  return states->selected ? (size_t)states->selected[rendered] : rendered;
}

static void narrow(const double* from, size_t count, float* to) {
  for (size_t i = 0; i < count; i++) {
    to[i] = (float)from[i];
  }
}

static bool are_finite(const float* values, size_t count) {
  bool are = true;
  for (size_t i = 0; i < count; i++) {
    are &= isfinite(values[i]) != 0;
  }
  return are;
}

// Returns how many geoms they have. `data` is NULL for a state that is only poses.
static size_t draw_figures(const part* p, size_t row, const void* data) {
  const mjcl_model* m = &p->adapter->model;
  const size_t pos_floats = 3 * m->body_parentid.count, quat_floats = 4 * m->body_parentid.count;
  const float *pos = p->pos + row * pos_floats, *quat = p->quat + row * quat_floats;
  // The core draws nothing of such an environment, and MuJoCo should not be given it to wrap.
  if (!are_finite(pos, pos_floats) || !are_finite(quat, quat_floats)) {
    return 0;
  }
  if (data && data == p->poser.data && p->adapter->figures.wrapping_tendon >= 0) {
    m->engine.mj_comPos(m->engine.model, p->poser.data);
    m->engine.mj_tendon(m->engine.model, p->poser.data);
  }
  mjcl_sketch sketch = {.adapter = p->adapter,
                        .poses = {MJCL_REALS(pos, pos_floats), MJCL_REALS(quat, quat_floats)},
                        .data = data,
                        .geoms = p->geoms + row * p->adapter->figures.most_geoms};
  mjcl_draw_figures(&sketch);
  return sketch.count;
}

static void gather_row(const part* p, size_t row, size_t mocaps) {
  const mjcl_model* m = &p->adapter->model;
  const size_t pos_floats = 3 * m->body_parentid.count, quat_floats = 4 * m->body_parentid.count;
  const size_t index = state_index(p->states, p->first + row);
  float* pos = p->pos + row * pos_floats;
  float* quat = p->quat + row * quat_floats;
  const void* data = NULL;
  if (p->states->xpos) {
    memcpy(pos, p->states->xpos + index * pos_floats, pos_floats * sizeof *pos);
    memcpy(quat, p->states->xquat + index * quat_floats, quat_floats * sizeof *quat);
  } else {
    data = mjcl_posed_data(p->adapter, p->states, index, mocaps, p->poser.data);
    narrow(MJCL_DATA(m, data, xpos), pos_floats, pos);
    narrow(MJCL_DATA(m, data, xquat), quat_floats, quat);
  }
  if (p->geoms) {
    p->geom_counts[row] = draw_figures(p, row, data);
  }
}

// Each row is gathered through a copy of the adapter that shows its environment's fields.
static void gather_with_fields(const part* p, size_t mocaps) {
  mjcl_mujoco view = *p->adapter;
  part viewed = *p;
  viewed.adapter = &view;
  for (size_t row = 0; row < p->count; row++) {
    const size_t env = state_index(p->states, p->first + row);
    mjcl_overlay_fields(p->adapter, env, &view.model);
    view.figures = mjcl_env_figures(p->adapter, env);
    if (p->poser.data && mjcl_uses_skeleton(p->adapter)) {
      mjcl_skeleton_dress(&p->poser.skeleton, &view.model);
    }
    gather_row(&viewed, row, mocaps);
  }
}

static void* gather(void* context) {
  const part* p = context;
  const size_t mocaps = mjcl_mocap_count(&p->adapter->model);
  if ((p->adapter->fields.effects && p->geoms) ||
      (p->poser.data && mjcl_uses_skeleton(p->adapter))) {
    gather_with_fields(p, mocaps);
    return NULL;
  }
  for (size_t row = 0; row < p->count; row++) {
    gather_row(p, row, mocaps);
  }
  return NULL;
}

static size_t unposed_count(const part* p) {
  size_t unposed = 0;
  for (size_t row = 0; row < p->count; row++) {
    unposed += mjcl_needs_kinematics(p->adapter, p->states, state_index(p->states, p->first + row));
  }
  return unposed;
}

static size_t thread_count(const part* p, size_t unposed) {
  const size_t work =
      unposed * p->adapter->bodies.count + p->count * p->adapter->figures.most_geoms;
  size_t threads = work / WORK_PER_THREAD < p->count ? work / WORK_PER_THREAD : p->count;
  if (threads <= 1) {
    return 1;
  }
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  threads = cores > 0 && threads > (size_t)cores ? (size_t)cores : threads;
  return threads < MAX_THREADS ? threads : MAX_THREADS;
}

static mjcl_status gather_on_threads(mjcl_mujoco* adapter, const part* whole, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const size_t unposed = unposed_count(whole), count = thread_count(whole, unposed);
  MJCL_TRY(mjcl_prepare_posers(adapter, unposed > 0 ? count : 0, error));

  part shares[MAX_THREADS];
  pthread_t threads[MAX_THREADS];
  bool is_started[MAX_THREADS];
  for (size_t i = 0; i < count; i++) {
    const size_t row = whole->count * i / count;
    shares[i] = *whole;
    shares[i].first += row;
    shares[i].count = whole->count * (i + 1) / count - row;
    shares[i].pos += row * 3 * m->body_parentid.count;
    shares[i].quat += row * 4 * m->body_parentid.count;
    if (whole->geoms) {
      shares[i].geoms += row * adapter->figures.most_geoms;
      shares[i].geom_counts += row;
    }
    shares[i].poser = unposed > 0 ? adapter->posers.items[i] : (mjcl_poser){0};
    is_started[i] = i > 0 && pthread_create(&threads[i], NULL, gather, &shares[i]) == 0;
  }
  for (size_t i = 0; i < count; i++) {
    if (is_started[i]) {
      pthread_join(threads[i], NULL);
    } else {
      gather(&shares[i]);
    }
  }
  return MJCL_OK;
}

// Most curves take far fewer geoms than they might, so the rows are cut to the longest, whose
// length is returned.
static uint32_t pack_figures(const part* p) {
  size_t longest = 0;
  for (size_t row = 0; row < p->count; row++) {
    longest = p->geom_counts[row] > longest ? p->geom_counts[row] : longest;
  }
  for (size_t row = 0; row < p->count; row++) {
    mjcl_geom* packed = p->geoms + row * longest;
    const size_t used = p->geom_counts[row];
    memmove(packed, p->geoms + row * p->adapter->figures.most_geoms, used * sizeof *packed);
    memset(packed + used, 0, (longest - used) * sizeof *packed);
  }
  return (uint32_t)longest;
}

mjcl_status mjcl_pose_states(mjcl_mujoco* adapter, const mjcl_mujoco_states* states, size_t first,
                             size_t count, mjcl_batch* batch_out, mjcl_error* error) {
  part p = {.adapter = adapter, .states = states, .first = first, .count = count};
  const size_t body_count = adapter->bodies.count, most_geoms = adapter->figures.most_geoms;
  if (!MJCL_LIST_RESIZE(&adapter->poses, p.count * 7 * body_count)) {
    return MJCL_NO_MEMORY("the poses");
  }
  p.pos = adapter->poses.items;
  p.quat = p.pos + p.count * 3 * body_count;
  if (most_geoms > 0) {
    if (!MJCL_LIST_RESIZE(&adapter->figure_geoms, p.count * most_geoms) ||
        !MJCL_LIST_RESIZE(&adapter->figure_geom_counts, p.count)) {
      return MJCL_NO_MEMORY("the tendons");
    }
    p.geoms = adapter->figure_geoms.items;
    p.geom_counts = adapter->figure_geom_counts.items;
  }
  MJCL_TRY(gather_on_threads(adapter, &p, error));
  *batch_out = (mjcl_batch){.env_count = p.count,
                            .body_pos = p.pos,
                            .body_quat = p.quat,
                            .extra_geoms = p.geoms,
                            .extra_geom_count = p.geoms ? pack_figures(&p) : 0};
  return MJCL_OK;
}
