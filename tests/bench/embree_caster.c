// Casts a pinhole camera's rays with Embree 3, in packets of 4 x 2 pixels, or of 4 x 4.
#include <stdint.h>

// The linter reads this file on machines without Embree too.
#if __has_include(<embree3/rtcore.h>)
#include <embree3/rtcore.h>
#include <stddef.h>
#include <string.h>

enum { COLUMNS = 4, MOST_LANES = 16 };

typedef struct {
  float origin[3];
  // A pixel's ray is corner + column * right + row * down, and has a depth of 1.
  float corner[3], right[3], down[3];
  float near_m, far_m;
} pinhole;

static RTCDevice device;
static size_t lanes;

// Returns the rays in a packet, or 0 on failure. Embree is slow with more than it takes natively.
int caster_start(void) {
  device = rtcNewDevice(NULL);
  if (device) {
    lanes = rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) ? 16 : 8;
  }
  return (int)lanes;
}

RTCScene caster_build(const float* vertices, uint32_t vertex_count, const uint32_t* faces,
                      uint32_t face_count) {
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  const size_t row_bytes = 3 * sizeof(float);
  memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, row_bytes,
                                 vertex_count),
         vertices, vertex_count * row_bytes);
  memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, row_bytes,
                                 face_count),
         faces, face_count * row_bytes);
  rtcCommitGeometry(mesh);
  RTCScene scene = rtcNewScene(device);
  rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
  rtcAttachGeometry(scene, mesh);
  rtcReleaseGeometry(mesh);
  rtcCommitScene(scene);
  return scene;
}

// Packets of both widths have the same fields in the same order, each an array of lanes.
typedef union {
  struct RTCRayHit8 of8;
  struct RTCRayHit16 of16;
  float words[sizeof(struct RTCRayHit16) / sizeof(float)];
} packet;
#define FIELD(p, name) ((p)->words + offsetof(struct RTCRayHit8, name) / sizeof(float[8]) * lanes)

static void aim(const pinhole* restrict camera, size_t left, size_t top, packet* restrict p) {
  static const float columns[MOST_LANES] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
  static const float rows[MOST_LANES] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  for (size_t axis = 0; axis < 3; axis++) {
    float* dir = FIELD(p, ray.dir_x) + axis * lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
      dir[lane] = camera->corner[axis] + ((float)left + columns[lane]) * camera->right[axis] +
                  ((float)top + rows[lane]) * camera->down[axis];
    }
  }
  for (size_t lane = 0; lane < lanes; lane++) {
    FIELD(p, ray.tfar)[lane] = camera->far_m;
  }
  memset(FIELD(p, hit.geomID), 0xff, lanes * sizeof(float));
}

// Draws the same picture `repeats` times. `side_px` is a multiple of 4.
void caster_depth(RTCScene scene, const pinhole* camera, uint32_t side_px, int repeats,
                  float* depth) {
  struct RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  _Alignas(64) int valid[MOST_LANES];
  memset(valid, 0xff, sizeof valid);
  packet p = {.words = {0}};
  for (size_t lane = 0; lane < lanes; lane++) {
    for (size_t axis = 0; axis < 3; axis++) {
      FIELD(&p, ray.org_x)[axis * lanes + lane] = camera->origin[axis];
    }
    FIELD(&p, ray.tnear)[lane] = camera->near_m;
  }
  memset(FIELD(&p, ray.mask), 0xff, lanes * sizeof(float));

  const size_t rows = lanes / COLUMNS;
  for (int repeat = 0; repeat < repeats; repeat++) {
    for (size_t top = 0; top < side_px; top += rows) {
      for (size_t left = 0; left < side_px; left += COLUMNS) {
        aim(camera, left, top, &p);
        if (lanes == MOST_LANES) {
          rtcIntersect16(valid, scene, &context, &p.of16);
        } else {
          rtcIntersect8(valid, scene, &context, &p.of8);
        }
        for (size_t row = 0; row < rows; row++) {
          memcpy(depth + (top + row) * side_px + left, FIELD(&p, ray.tfar) + COLUMNS * row,
                 sizeof(float[COLUMNS]));
        }
      }
    }
  }
}

void caster_release(RTCScene scene) { rtcReleaseScene(scene); }
#endif
