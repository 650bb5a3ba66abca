// From the three kinds of state to body poses and figures, and on to the core.
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum {
  // A batch is gathered in parts of this size, so that its length costs no memory.
  PART_BYTES = 8 << 20,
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
  void* scratch_data;
} part;

static size_t state_index(const mjcl_mujoco_states* states, size_t rendered) {
  return states->selected ? (size_t)states->selected[rendered] : rendered;
}

static size_t mocap_count(const mjcl_model* m) {
  size_t count = 0;
  for (int64_t body = 0; (size_t)body < m->body_mocapid.count; body++) {
    count += mjcl_int(&m->body_mocapid, body) >= 0;
  }
  return count;
}

// Until its first mj_kinematics, all the quaternions of an mjData are zero. Until its first
// mj_tendon, it has no wrap points.
static bool has_poses(const mjcl_mujoco* adapter, const void* data) {
  const mjcl_model* m = &adapter->model;
  const int64_t tendon = adapter->figures.wrapping_tendon;
  if (tendon >= 0 && ((const int*)MJCL_DATA(m, data, ten_wrapnum))[tendon] == 0) {
    return false;
  }
  const double* last = (const double*)MJCL_DATA(m, data, xquat) + 4 * (m->body_parentid.count - 1);
  return last[0] != 0 || last[1] != 0 || last[2] != 0 || last[3] != 0;
}

// The mocap arrays may be NULL.
static void run_kinematics(const mjcl_model* m, void* data, const double* qpos,
                           const double* mocap_pos, const double* mocap_quat) {
  if (m->qpos0.count > 0) {
    memcpy(MJCL_DATA(m, data, qpos), qpos, m->qpos0.count * sizeof *qpos);
  }
  for (int64_t body = 0; (size_t)body < m->body_mocapid.count; body++) {
    const int64_t id = mjcl_int(&m->body_mocapid, body);
    for (int64_t i = 0; id >= 0 && i < 3; i++) {
      ((double*)MJCL_DATA(m, data, mocap_pos))[3 * id + i] =
          mocap_pos ? mocap_pos[3 * id + i] : mjcl_real(&m->body_pos, 3 * body + i);
    }
    for (int64_t i = 0; id >= 0 && i < 4; i++) {
      ((double*)MJCL_DATA(m, data, mocap_quat))[4 * id + i] =
          mocap_quat ? mocap_quat[4 * id + i] : mjcl_real(&m->body_quat, 4 * body + i);
    }
  }
  m->engine.mj_kinematics(m->engine.model, data);
}

// An mjData with the poses of one state.
static const void* posed_data(const part* p, size_t index, size_t mocaps) {
  const mjcl_model* m = &p->adapter->model;
  const mjcl_mujoco_states* states = p->states;
  if (!states->datas) {
    run_kinematics(m, p->scratch_data, states->qpos + index * m->qpos0.count,
                   states->mocap_pos ? states->mocap_pos + index * 3 * mocaps : NULL,
                   states->mocap_quat ? states->mocap_quat + index * 4 * mocaps : NULL);
    return p->scratch_data;
  }
  const void* data = states->datas[index];
  if (has_poses(p->adapter, data)) {
    return data;
  }
  run_kinematics(m, p->scratch_data, MJCL_DATA(m, data, qpos), MJCL_DATA(m, data, mocap_pos),
                 MJCL_DATA(m, data, mocap_quat));
  return p->scratch_data;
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
  if (data && data == p->scratch_data && p->adapter->figures.wrapping_tendon >= 0) {
    m->engine.mj_comPos(m->engine.model, p->scratch_data);
    m->engine.mj_tendon(m->engine.model, p->scratch_data);
  }
  mjcl_sketch sketch = {.adapter = p->adapter,
                        .poses = {MJCL_REALS(pos, pos_floats), MJCL_REALS(quat, quat_floats)},
                        .data = data,
                        .geoms = p->geoms + row * p->adapter->figures.most_geoms};
  mjcl_draw_figures(&sketch);
  return sketch.count;
}

static void* gather(void* context) {
  const part* p = context;
  const mjcl_model* m = &p->adapter->model;
  const size_t pos_floats = 3 * m->body_parentid.count, quat_floats = 4 * m->body_parentid.count;
  const size_t mocaps = mocap_count(m);
  for (size_t row = 0; row < p->count; row++) {
    const size_t index = state_index(p->states, p->first + row);
    float* pos = p->pos + row * pos_floats;
    float* quat = p->quat + row * quat_floats;
    const void* data = NULL;
    if (p->states->xpos) {
      memcpy(pos, p->states->xpos + index * pos_floats, pos_floats * sizeof *pos);
      memcpy(quat, p->states->xquat + index * quat_floats, quat_floats * sizeof *quat);
    } else {
      data = posed_data(p, index, mocaps);
      narrow(MJCL_DATA(m, data, xpos), pos_floats, pos);
      narrow(MJCL_DATA(m, data, xquat), quat_floats, quat);
    }
    if (p->geoms) {
      p->geom_counts[row] = draw_figures(p, row, data);
    }
  }
  return NULL;
}

static size_t unposed_count(const part* p) {
  size_t unposed = p->states->qpos ? p->count : 0;
  for (size_t row = 0; p->states->datas && row < p->count; row++) {
    unposed += !has_poses(p->adapter, p->states->datas[state_index(p->states, p->first + row)]);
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
  while (unposed > 0 && adapter->scratch_datas.count < count) {
    void* data = m->engine.mj_makeData(m->engine.model);
    void** added = data ? MJCL_LIST_ADD(&adapter->scratch_datas) : NULL;
    if (!added) {
      m->engine.mj_deleteData(data);
      return MJCL_NO_MEMORY("an mjData");
    }
    *added = data;
  }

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
    shares[i].scratch_data = unposed > 0 ? adapter->scratch_datas.items[i] : NULL;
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

static mjcl_status gather_part(mjcl_mujoco* adapter, part p, mjcl_batch* batch_out,
                               mjcl_error* error) {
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

static mjcl_status check_states(const mjcl_mujoco_states* states, mjcl_error* error) {
  MJCL_REQUIRE(!states->xpos == !states->xquat, "xpos and xquat must be given together");
  const int kinds = !!states->datas + !!states->qpos + !!states->xpos;
  MJCL_REQUIRE(kinds == 1 || (kinds == 0 && states->env_count == 0),
               "%d of datas, qpos, and xpos with xquat are given; exactly one is needed", kinds);
  MJCL_REQUIRE(states->qpos || !(states->mocap_pos || states->mocap_quat),
               "mocap_pos and mocap_quat go only with qpos");
  MJCL_REQUIRE(states->selected || states->selected_count == 0,
               "selected_count is %zu, but selected is NULL", states->selected_count);
  for (size_t i = 0; states->selected && i < states->selected_count; i++) {
    MJCL_REQUIRE((uint64_t)states->selected[i] < states->env_count,
                 "envs[%zu] selects environment %lld, but there are %zu", i,
                 (long long)states->selected[i], states->env_count);
  }
  for (size_t i = 0; states->datas && i < states->env_count; i++) {
    MJCL_REQUIRE(states->datas[i], "datas[%zu] is NULL", i);
  }
  return MJCL_OK;
}

mjcl_status mjcl_feed_states(mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                             mjcl_part_taker* take, const void* target, mjcl_error* error) {
  MJCL_TRY(check_states(states, error));
  MJCL_TRY(mjcl_import_scene(adapter, error));
  if (states->xpos && adapter->figures.wrapping_tendon >= 0) {
    MJCL_TRY(
        mjcl_warn(adapter, error,
                  "xpos and xquat hold no wrap points, so a tendon that wraps around a geom is "
                  "drawn straight between its sites; render from mjData or qpos to wrap it"));
  }

  const size_t env_bytes =
      7 * sizeof(float) * adapter->bodies.count + sizeof(mjcl_geom) * adapter->figures.most_geoms;
  const size_t total = states->selected ? states->selected_count : states->env_count;
  const size_t step = PART_BYTES / env_bytes + 1;
  for (size_t first = 0; first < total; first += step) {
    const part p = {.adapter = adapter,
                    .states = states,
                    .first = first,
                    .count = total - first < step ? total - first : step};
    mjcl_batch batch;
    MJCL_TRY(gather_part(adapter, p, &batch, error));
    MJCL_TRY(take(adapter, &batch, first, target, error));
  }
  return MJCL_OK;
}

static mjcl_status render_part(mjcl_mujoco* adapter, const mjcl_batch* batch, size_t first,
                               const void* frames, mjcl_error* error) {
  const mjcl_frames rest = mjcl_frames_skip(adapter->core, frames, first);
  return mjcl_render(adapter->core, batch, &rest, error);
}

mjcl_status mjcl_mujoco_render_states(mjcl_mujoco* renderer, const mjcl_mujoco_states* states,
                                      const mjcl_frames* frames, mjcl_error* error) {
  MJCL_REQUIRE(renderer && states && frames, "the renderer, the states or the frames are NULL");
  return mjcl_feed_states(renderer, states, render_part, frames, error);
}
