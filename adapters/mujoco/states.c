// From the three kinds of state to body poses, and on to the core.
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum {
  // A batch is gathered in parts of this size, so that its length costs no memory.
  PART_BYTES = 8 << 20,
  MAX_THREADS = 32,
  // Below this much kinematics, starting a thread costs more than it saves.
  BODIES_PER_THREAD = 2048,
};

// Some environments of a batch, on their way into the arrays that the core takes.
typedef struct {
  const mjcl_mujoco* adapter;
  const mjcl_mujoco_states* states;
  size_t first, count;  // among the environments that are rendered
  float* pos;
  float* quat;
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

// Until its first mj_kinematics, all the quaternions of an mjData are zero.
static bool has_poses(const mjcl_model* m, const void* data) {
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
  if (has_poses(m, data)) {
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

static void* gather(void* context) {
  const part* p = context;
  const mjcl_model* m = &p->adapter->model;
  const size_t pos_floats = 3 * m->body_parentid.count, quat_floats = 4 * m->body_parentid.count;
  const size_t mocaps = mocap_count(m);
  for (size_t row = 0; row < p->count; row++) {
    const size_t index = state_index(p->states, p->first + row);
    float* pos = p->pos + row * pos_floats;
    float* quat = p->quat + row * quat_floats;
    if (p->states->xpos) {
      memcpy(pos, p->states->xpos + index * pos_floats, pos_floats * sizeof *pos);
      memcpy(quat, p->states->xquat + index * quat_floats, quat_floats * sizeof *quat);
    } else {
      const void* data = posed_data(p, index, mocaps);
      narrow(MJCL_DATA(m, data, xpos), pos_floats, pos);
      narrow(MJCL_DATA(m, data, xquat), quat_floats, quat);
    }
  }
  return NULL;
}

// How many threads should do kinematics; 0 if there is none to do.
static size_t kinematics_threads(const part* p) {
  const mjcl_model* m = &p->adapter->model;
  size_t unposed = p->states->qpos ? p->count : 0;
  for (size_t row = 0; p->states->datas && row < p->count; row++) {
    unposed += !has_poses(m, p->states->datas[state_index(p->states, p->first + row)]);
  }
  size_t threads = unposed * m->body_parentid.count / BODIES_PER_THREAD;
  if (threads <= 1) {
    return unposed > 0;
  }
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  threads = cores > 0 && threads > (size_t)cores ? (size_t)cores : threads;
  return threads < MAX_THREADS ? threads : MAX_THREADS;
}

static mjcl_status gather_on_threads(mjcl_mujoco* adapter, const part* whole, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const size_t needed = kinematics_threads(whole);
  while (adapter->scratch_datas.count < needed) {
    void* data = m->engine.mj_makeData(m->engine.model);
    void** added = data ? MJCL_LIST_ADD(&adapter->scratch_datas) : NULL;
    if (!added) {
      m->engine.mj_deleteData(data);
      return MJCL_NO_MEMORY("an mjData");
    }
    *added = data;
  }

  const size_t count = needed > 0 ? needed : 1;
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
    shares[i].scratch_data = needed > 0 ? adapter->scratch_datas.items[i] : NULL;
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

mjcl_status mjcl_mujoco_render_states(mjcl_mujoco* renderer, const mjcl_mujoco_states* states,
                                      const mjcl_frames* frames, mjcl_error* error) {
  MJCL_REQUIRE(renderer && states && frames, "the renderer, the states or the frames are NULL");
  MJCL_TRY(check_states(states, error));
  MJCL_TRY(mjcl_import_scene(renderer, error));

  const size_t body_count = renderer->bodies.count;
  const size_t total = states->selected ? states->selected_count : states->env_count;
  const size_t step = PART_BYTES / (7 * sizeof(float) * body_count) + 1;
  for (size_t first = 0; first < total; first += step) {
    const size_t count = total - first < step ? total - first : step;
    if (!MJCL_LIST_RESIZE(&renderer->poses, count * 7 * body_count)) {
      return MJCL_NO_MEMORY("the poses");
    }
    const part p = {renderer,
                    states,
                    first,
                    count,
                    renderer->poses.items,
                    renderer->poses.items + count * 3 * body_count,
                    NULL};
    MJCL_TRY(gather_on_threads(renderer, &p, error));
    const mjcl_batch batch = {.env_count = count, .body_pos = p.pos, .body_quat = p.quat};
    const mjcl_frames rest = mjcl_frames_skip(renderer->core, frames, first);
    MJCL_TRY(mjcl_render(renderer->core, &batch, &rest, error));
  }
  return MJCL_OK;
}
