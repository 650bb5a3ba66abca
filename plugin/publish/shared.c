#include "publish/shared.h"

extern const char mjcl_kernel_source[];

const size_t mjcl_section_item_bytes[MJCL_SECTION_COUNT] = {
    [MJCL_SECTION_BODIES] = sizeof(mjcl_body),
    [MJCL_SECTION_GEOMS] = sizeof(mjcl_geom),
    [MJCL_SECTION_LIGHTS] = sizeof(mjcl_light),
    [MJCL_SECTION_CAMERAS] = sizeof(mjcl_camera),
    [MJCL_SECTION_BODY_POS] = 3 * sizeof(float),
    [MJCL_SECTION_BODY_QUAT] = 4 * sizeof(float),
    [MJCL_SECTION_EXTRA_GEOMS] = sizeof(mjcl_geom),
    [MJCL_SECTION_SPARE_GEOMS] = sizeof(mjcl_geom),
    [MJCL_SECTION_SPARE_CAMERAS] = sizeof(mjcl_camera),
    [MJCL_SECTION_TIME] = sizeof(float),
    [MJCL_SECTION_FORMULAS] = 1,
    [MJCL_SECTION_RGB] = 3,
    [MJCL_SECTION_DEPTH] = sizeof(float),
    [MJCL_SECTION_SEGMENTATION] = 2 * sizeof(int32_t),
    [MJCL_SECTION_NORMAL] = 3 * sizeof(float),
    [MJCL_SECTION_COLOR] = 3 * sizeof(float),
    [MJCL_SECTION_COVERAGE] = sizeof(float),
};

void mjcl_record_offsets(const mjcl_record* record, size_t offsets_out[MJCL_SECTION_COUNT + 1]) {
  offsets_out[0] = mjcl_shared_align(sizeof *record);
  for (int i = 0; i < MJCL_SECTION_COUNT; i++) {
    offsets_out[i + 1] =
        offsets_out[i] + mjcl_shared_align(record->counts[i] * mjcl_section_item_bytes[i]);
  }
}

// The kernels' source holds every struct of a scene, and the layout of the assets.
uint64_t mjcl_shared_build(void) {
  uint64_t hash =
      sizeof(mjcl_shared_header) << 32 | sizeof(mjcl_record) << 16 | sizeof(mjcl_shared_asset);
  for (const char* letter = mjcl_kernel_source; *letter; letter++) {
    hash = hash * 131 + (unsigned char)*letter;
  }
  return hash;
}
