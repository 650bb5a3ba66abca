#include "trial.h"

// A model is compiled on one thread.
static _Thread_local struct {
  const mjModel* model;  // only compared
  int second_queries_left;
} compiling;

bool mjcl_trial_is_sensor_blank(const mjModel* model, int sensor) {
  return model->sensor_dim[sensor] == 0;
}

void mjcl_trial_forget(void) {
  compiling.model = NULL;
  compiling.second_queries_left = 0;
}

void mjcl_trial_note_size_query(const mjModel* model, int sensor) {
  if (model != compiling.model) {
    mjcl_trial_forget();
  }
  if (mjcl_trial_is_sensor_blank(model, sensor)) {
    compiling.model = model;
    compiling.second_queries_left++;
  } else if (--compiling.second_queries_left < 0) {
    mjcl_trial_forget();
  }
}

bool mjcl_trial_is_next(const mjModel* model) {
  return model == compiling.model && compiling.second_queries_left == 0 &&
         (model->opt.disableflags & mjDSBL_CONTACT);
}
