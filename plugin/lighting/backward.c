// What environment lighting does for the backward pass.
#include <stdlib.h>
#include <string.h>

#include "gradient/request.h"
#include "lighting/lighting.h"
#include "status.h"

static float* copy_floats(const float* values, size_t count) {
  float* copy = calloc(count + 1, sizeof *copy);
  return copy && count > 0 ? memcpy(copy, values, count * sizeof *copy) : copy;
}

void* mjcl_lighting_remember(const void* state) {
  const mjcl_lighting* lighting = state;
  mjcl_light_setting* copy = malloc(sizeof *copy);
  if (!copy) {
    return NULL;
  }
  *copy = lighting->set;
  const size_t count = copy->light_count ? copy->light_count : 1;
  copy->coefficients =
      copy_floats(copy->coefficients, 3 * count * lighting->bands * lighting->bands);
  copy->quats.items = copy_floats(copy->quats.items, copy->quats.count);
  copy->quats.capacity = copy->quats.count;
  if (!copy->coefficients || !copy->quats.items) {
    mjcl_lighting_forget(copy);
    return NULL;
  }
  return copy;
}

void mjcl_lighting_exchange(void* state, void* remembered) {
  mjcl_light_setting *own = &((mjcl_lighting*)state)->set, *other = remembered;
  const mjcl_light_setting kept = *own;
  *own = *other;
  *other = kept;
}

void mjcl_lighting_forget(void* remembered) {
  mjcl_light_setting* setting = remembered;
  free(setting->coefficients);
  free(setting->quats.items);
  free(setting);
}

mjcl_status mjcl_lighting_check_gradient(const mjcl_renderer* renderer, const mjcl_ledger* ledger,
                                         mjcl_error* error) {
  const mjcl_lighting* lighting = renderer->parts[MJCL_PART_HARMONICS].state;
  const uint32_t count = ledger->part_counts[MJCL_PART_HARMONICS];
  const uint32_t needed = 3 * lighting->bands * lighting->bands;
  MJCL_REQUIRE(count == 0 || count == needed,
               "the environment's gradient has room for %u values; it needs %u", count, needed);
  MJCL_REQUIRE(!lighting->has_probe,
               "light that is sampled from the scene has no gradient by color");
  MJCL_REQUIRE(lighting->table.transfer_count == 0 || ledger->wants == MJCL_WANT_PARTS,
               "with radiance transfer, only the environment has a gradient by color; ask for that "
               "alone, or remove the transfer");
  return MJCL_OK;
}
