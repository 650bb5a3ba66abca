// Warns of what a setter can take, but is hardly ever meant.
#include <stdlib.h>
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// A model may brighten a colour beyond 1, but not this far.
#define BRIGHTEST_LIKELY 8

static int compare_envs(const void* first, const void* second) {
  const int64_t a = *(const int64_t*)first, b = *(const int64_t*)second;
  return (a > b) - (a < b);
}

static bool is_rising(const int64_t* envs, size_t count) {
  size_t i = 1;
  while (i < count && envs[i - 1] < envs[i]) {
    i++;
  }
  return i >= count;
}

mjcl_status mjcl_doubt_envs(mjcl_mujoco* adapter, const mjcl_envs* envs, mjcl_error* error) {
  const size_t count = envs->selected_count;
  if (is_rising(envs->selected, count)) {
    return MJCL_OK;
  }
  int64_t* sorted = malloc(count * sizeof *sorted);
  if (!sorted) {
    return MJCL_NO_MEMORY("the chosen environments");
  }
  qsort(memcpy(sorted, envs->selected, count * sizeof *sorted), count, sizeof *sorted,
        compare_envs);
  const bool are_distinct = is_rising(sorted, count);
  free(sorted);
  return are_distinct ? MJCL_OK
                      : mjcl_warn(adapter, error,
                                  "envs names an environment twice, and only its last row counts; "
                                  "a mask must be of bool, not of integers");
}

// Such a slip is in every row, so the first is enough.
mjcl_status mjcl_doubt_colors(mjcl_mujoco* adapter, int id, const mjcl_array* values,
                              mjcl_error* error) {
  const mjcl_array layout = mjcl_field_layout(&adapter->fields.model, id);
  const size_t count = values->count && strstr(layout.name, "_rgba") ? layout.count : 0;
  for (size_t i = 0; i < count; i++) {
    if (mjcl_real(values, (int64_t)i) > BRIGHTEST_LIKELY) {
      return mjcl_warn(adapter, error, "%s has values far above 1; it goes to 1, not to 255",
                       layout.name);
    }
  }
  return MJCL_OK;
}
