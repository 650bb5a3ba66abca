// Rows that some environments have and others do not.
#include <stdlib.h>
#include <string.h>

#include "adapters/mujoco/fields/fields.h"
#include "status.h"

mjcl_status mjcl_sheet_check(const mjcl_sheet* sheet, const char* name, size_t env_count,
                             mjcl_error* error) {
  MJCL_REQUIRE(sheet->env_count == 0 || sheet->env_count == env_count,
               "%s is set for %zu environments, but there are %zu now; give as many, or reset it",
               name, sheet->env_count, env_count);
  for (size_t env = env_count; env < sheet->is_set.count; env++) {
    MJCL_REQUIRE(!sheet->is_set.items[env],
                 "%s is set for environment %zu, but there are %zu now; give more, or reset it",
                 name, env, env_count);
  }
  return MJCL_OK;
}

mjcl_status mjcl_sheet_reserve(mjcl_sheet* sheet, const mjcl_envs* envs, size_t row_bytes,
                               mjcl_error* error) {
  size_t count = envs->env_count > sheet->is_set.count ? envs->env_count : sheet->is_set.count;
  for (size_t i = 0; envs->env_count == 0 && i < envs->selected_count; i++) {
    count = mjcl_envs_at(envs, i) < count ? count : mjcl_envs_at(envs, i) + 1;
  }
  sheet->row_bytes = row_bytes;
  return MJCL_LIST_RESIZE(&sheet->rows, count * row_bytes) &&
                 MJCL_LIST_RESIZE(&sheet->is_set, count)
             ? MJCL_OK
             : MJCL_NO_MEMORY("what the environments have of their own");
}

void mjcl_sheet_settle(mjcl_sheet* sheet, const mjcl_envs* envs) {
  if (envs->env_count > 0) {
    sheet->env_count = envs->env_count;
    sheet->is_set.count =
        sheet->is_set.count < envs->env_count ? sheet->is_set.count : envs->env_count;
  }
  if (sheet->is_set.count == 0 || !memchr(sheet->is_set.items, true, sheet->is_set.count)) {
    mjcl_sheet_free(sheet);
  }
}

void mjcl_sheet_free(mjcl_sheet* sheet) {
  free(sheet->is_set.items);
  free(sheet->rows.items);
  *sheet = (mjcl_sheet){0};
}
