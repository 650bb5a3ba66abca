// A renderer and a scene to fill. Every test starts with a fresh one: no geoms and no lights, every
// body at the origin, and one camera.
#ifndef MJCL_TESTS_RIG_H_
#define MJCL_TESTS_RIG_H_

#include <check.h>
#include <mjcl/mjcl.h>

#include "vec.h"

enum {
  // Odd and unequal, which leaves partial packets at two edges and a pixel on the axis.
  WIDTH = 61,
  HEIGHT = 47,
  PIXEL_COUNT = WIDTH * HEIGHT,
  MIDDLE = PIXEL_COUNT / 2,

  BODY_COUNT = 3,
  OBJECT_TYPE = 5,  // of every geom, whose object_id is its index
};

// Half a level of 255.
#define COLOR_TOLERANCE 2e-3

typedef struct test_rig {
  uint32_t lanes;
  mjcl_renderer* renderer;
  mjcl_error error;
  mjcl_scene scene;
  mjcl_geom geoms[16];
  mjcl_light lights[12];
  mjcl_camera cameras[3];
  mjcl_mesh meshes[4];
  float body_pos[BODY_COUNT][3];
  float body_quat[BODY_COUNT][4];
  mjcl_frames frames;  // of the last rig_render
} test_rig;

extern test_rig rig;

// Each subject's file defines this.
void add_tests(TCase* tests);

#define ASSERT_OK(call) ck_assert_msg((call) == MJCL_OK, "%s", rig.error.message)

void rig_start(uint32_t lanes, uint64_t chunk_bytes);
void rig_stop(void);

// White and matte, on body 0.
mjcl_geom* rig_add_geom(mjcl_shape shape, vec pos, vec size);
mjcl_geom* rig_add_floor(void);
// With a diffuse term of 0.7 and nothing else.
mjcl_light* rig_add_light(mjcl_light_kind kind, vec pos, vec direction);
void rig_set_mesh(uint32_t id, mjcl_mesh mesh);

// Aims camera 0. World +z is up in its picture, or +y if it looks straight up or down.
void rig_look(vec eye, vec target);

mjcl_batch rig_batch(void);  // one environment, in the rig's poses
void rig_set_scene(void);
void rig_render(void);

static inline int32_t object_at(size_t pixel) { return rig.frames.segmentation[2 * pixel]; }
static inline vec color_at(size_t pixel) { return load(rig.frames.color + 3 * pixel); }
size_t pixels_of_object(int32_t object_id);

// Checks `color`, and that `rgb` is that rounded.
void assert_color(size_t pixel, vec expected, double tolerance);

#endif  // MJCL_TESTS_RIG_H_
