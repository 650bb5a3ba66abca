// The core of mjcl: arrays of body poses in, pictures out. It knows nothing of MuJoCo.
//
// A function that can fail returns a status and, if `error` is not NULL, says there what to change.
// The renderer still works afterwards. The library never prints, exits or aborts. Different
// renderers may be used on different threads at once; one renderer, on one thread at a time.
#ifndef MJCL_CORE_H_
#define MJCL_CORE_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <mjcl/types.h>

#ifndef MJCL_API
#define MJCL_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

//------------------------------------------------------------------------------- errors and limits

typedef enum mjcl_status {
  MJCL_OK,
  MJCL_ERROR_ARGUMENT,     // the caller's input is wrong
  MJCL_ERROR_DEVICE,       // there is no device, or it failed
  MJCL_ERROR_MEMORY,       // the host is out of memory
  MJCL_ERROR_SYSTEM,       // a file cannot be read or written, or another program failed
  MJCL_ERROR_INTERRUPTED,  // see mjcl_watch_sigint
} mjcl_status;

typedef struct mjcl_error {
  char message[2048];
} mjcl_error;

// Writes a printf-style message to `error`, if given, and returns `status`. For adapters.
MJCL_API mjcl_status mjcl_fail(mjcl_error* error, mjcl_status status, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// While this is on, SIGINT reaches your handler as before, and also ends this thread's calls, and
// the renders that it has submitted, before their next kernel. For one thread at a time, and a
// handler without SA_SIGINFO. Either way it forgets an earlier signal.
MJCL_API void mjcl_watch_sigint(bool is_on);

enum {
  MJCL_MAX_SIDE_PX = 16384,  // of a picture, a 2D texture or a cube texture's face
  MJCL_MAX_DEVICES = 16,     // of one renderer
  MJCL_MAX_ENVS = 16777216,  // of a batch, and of its population
  MJCL_MAX_CAMERAS = 1024,
  MJCL_MAX_LIGHTS = 1024,
  MJCL_MAX_BODIES = 1048576,
  MJCL_MAX_GEOMS = 1048576,          // in one environment
  MJCL_MAX_ASSETS = 1048576,         // meshes, and textures
  MJCL_MAX_TRIANGLES = 16777216,     // in one mesh
  MJCL_MAX_SLICES = 4096,            // and stacks, of a tessellated primitive
  MJCL_MAX_WORLD_FACES = 268435456,  // and vertices, in the world meshes of one environment
};

// "major.minor.patch"
MJCL_API const char* mjcl_version(void);

//----------------------------------------------------------------------------------------- devices

typedef enum mjcl_device_kind {
  MJCL_DEVICE_CPU,
  MJCL_DEVICE_GPU,
  MJCL_DEVICE_OTHER
} mjcl_device_kind;

typedef struct mjcl_device_info {
  uint32_t index;
  mjcl_device_kind kind;
  char name[128];
  char platform[128];
  char driver[128];
  uint32_t compute_units;
  uint32_t vector_width;  // floats in a native vector
  uint32_t lanes;         // pixels that a work item draws at once
  uint64_t memory_bytes;
} mjcl_device_info;

// Starts OpenCL and describes up to `capacity` devices. *count_out is how many there are. With
// none, the error says what to install.
MJCL_API mjcl_status mjcl_devices(mjcl_device_info* devices, uint32_t capacity, uint32_t* count_out,
                                  mjcl_error* error);

typedef struct mjcl_device_desc {
  // "auto" (the fastest), "cpu", "gpu", an index, or a part of a device's or platform's name.
  // NULL is "auto".
  const char* name;
  uint32_t lanes;  // 1 or 16. Default: the variable MJCL_LANES, else 16 on a CPU and 1 elsewhere.
  // A batch is rendered in chunks that each need at most this much device memory, or one
  // environment if that needs more. Default: chosen for the device.
  uint64_t chunk_bytes;
  // (name_count) In place of `name`: a batch is split over these, by their speed. They must have
  // one lane width. Devices of one kind give the bytes that one of them would.
  const char* const* names;
  uint32_t name_count;
} mjcl_device_desc;

//------------------------------------------------------------------------------------------ assets

// Makes a mesh follow bodies: a vertex is the weighted sum of its influences' world positions.
// A render that draws it with too few bodies is refused.
typedef struct mjcl_skin {
  const uint32_t* first_influence;  // (vertex_count + 1): vertex v has those from [v] up to [v + 1]
  const mjcl_influence* influences;
  // (smoothing_face_count x 3) A vertex's normal is the sum over these. Default: the mesh's faces.
  const uint32_t* smoothing_faces;
  uint32_t smoothing_face_count;
  bool ignore_area;          // every face counts the same in that sum
  uint32_t flat_face_count;  // the mesh's last so many faces are shaded with their own normal
  float inflate_m;           // vertices move this far along their normals
} mjcl_skin;

// Triangles, counter-clockwise seen from the front.
typedef struct mjcl_mesh {
  const float* vertices;  // (vertex_count x 3); with a skin, any typical pose
  uint32_t vertex_count;
  const uint32_t* faces;  // (face_count x 3)
  uint32_t face_count;
  const float* normals;  // (normal_count x 3); NULL: flat faces
  uint32_t normal_count;
  const uint32_t* face_normals;  // (face_count x 3); NULL: as `faces`
  // A corner whose normal has a cosine below this with its face's takes the face's. 0: none does.
  float crease_cosine;
  const float* texcoords;  // (texcoord_count x 2); may be NULL
  uint32_t texcoord_count;
  const uint32_t* face_texcoords;  // (face_count x 3); NULL: as `faces`
  const mjcl_skin* skin;           // NULL: rigid
} mjcl_mesh;

typedef struct mjcl_texture {
  const uint8_t* texels;  // (height x width x channels); row 0 is v = 0
  uint32_t width;
  uint32_t height;
  uint32_t channels;  // 1 (grey), 3 or 4
  bool is_cube;       // one square for all faces, or six stacked: +x, -x, +y, -y, +z, -z
  bool is_srgb;       // decoded to linear when it is set
} mjcl_texture;

//--------------------------------------------------------------------------------------- rendering

// What every environment of a batch shares.
typedef struct mjcl_scene {
  uint32_t body_count;
  const mjcl_body* bodies;  // (body_count); NULL: each is massless and has no descendants
  uint32_t geom_count;
  const mjcl_geom* geoms;  // at equal depth, the later one shows
  uint32_t light_count;
  const mjcl_light* lights;
  uint32_t camera_count;
  const mjcl_camera* cameras;
  mjcl_look look;
} mjcl_scene;

// Sets a camera's position and rotation so that it looks at `target`, with `up` upward.
MJCL_API mjcl_status mjcl_look_at(mjcl_camera* camera, const float pos[3], const float target[3],
                                  const float up[3], mjcl_error* error);

// What differs between environments.
typedef struct mjcl_batch {
  size_t env_count;
  const float* body_pos;   // (env_count x body_count x 3), in the world
  const float* body_quat;  // (env_count x body_count x 4)
  // (env_count x extra_geom_count) Each environment's own geoms, drawn after the scene's. With a
  // scene that has none, this is the whole list. Pad shorter lists with MJCL_SHAPE_NONE.
  const mjcl_geom* extra_geoms;
  uint32_t extra_geom_count;
  const float* time;  // (env_count) seconds, for formulas that move; NULL: 0

  // A batch may be any part of a larger population. Whatever is given per environment, below or
  // through a setter, has a row for each member of that.
  size_t row_count;      // default: env_count
  const uint32_t* rows;  // (env_count) each environment's row; NULL: 0, 1, 2 and so on

  // Where these are given, they take the place of the scene's. Only the rows that are drawn are
  // read, and only those that changed since they were last drawn go to the device.
  const mjcl_body* bodies;     // (row_count x body_count)
  const mjcl_geom* geoms;      // (row_count x geom_count)
  const mjcl_light* lights;    // (row_count x light_count)
  const mjcl_camera* cameras;  // (row_count x camera_count), of the sizes that the scene's have
  // (row_count x pixels x 3) Shown in place of the sky, and laid out as mjcl_frames.rgb is.
  const uint8_t* backdrops;
} mjcl_batch;

// Pictures that stay on the device: each is NULL, or a cl_mem of the renderer's context that is
// laid out as in mjcl_frames (see <mjcl/memory.h>). The renderer must have one device.
typedef struct mjcl_device_frames {
  void* rgb;
  void* depth;
  void* segmentation;
  void* normal;
  void* color;
  void* coverage;
  void* extra;
  size_t first_env;  // where in them the batch starts
} mjcl_device_frames;

// Where the results go: the caller's memory. An output left NULL costs nothing. Each holds, for
// every environment, the picture of every camera in turn: (env, camera, height, width, channels).
typedef struct mjcl_frames {
  uint8_t* rgb;           // 3 channels
  float* depth;           // metres along the optical axis; the far plane where nothing is hit
  int32_t* segmentation;  // 2: object_id and object_type; -1, -1 where nothing is hit
  float* normal;          // 3: unit, in the world frame; 0 where nothing is hit
  float* color;           // 3: rgb / 255 before rounding
  float* coverage;        // the share of the pixel's samples that see a foreground geom
  mjcl_calibration* calibration;  // (env_count x camera_count)
  // (env_count) Set where a pose is NaN, infinite, beyond 1e10 or a zero quaternion. Such an
  // environment's pictures are black, with nothing hit.
  bool* diverged;
  float* extra;  // the channels that a shader adds
  mjcl_device_frames on_device;
  // Only submit the render: it has read all that it needs when the call returns, and the frames are
  // complete after mjcl_wait.
  bool no_wait;
  struct mjcl_tape* tape;  // remembers the batch for mjcl_backward (<mjcl/gradient.h>)
} mjcl_frames;

typedef struct mjcl_renderer mjcl_renderer;

// `device` may be NULL. On failure *renderer_out is NULL.
MJCL_API mjcl_status mjcl_renderer_create(const mjcl_device_desc* device,
                                          mjcl_renderer** renderer_out, mjcl_error* error);
MJCL_API void mjcl_renderer_destroy(mjcl_renderer* renderer);
// Its first device, and how many it has.
MJCL_API const mjcl_device_info* mjcl_renderer_device(const mjcl_renderer* renderer);
MJCL_API uint32_t mjcl_renderer_device_count(const mjcl_renderer* renderer);

// How many rows of per-environment tables have gone to the device so far.
MJCL_API size_t mjcl_renderer_sent_rows(const mjcl_renderer* renderer);

// These three copy what they are given, and may be called again at any time to replace it. Set
// meshes and textures, under ids of your choice, before a scene that uses them. Setting a scene is
// cheap enough to do before every render.
MJCL_API mjcl_status mjcl_renderer_set_mesh(mjcl_renderer* renderer, uint32_t id,
                                            const mjcl_mesh* mesh, mjcl_error* error);
MJCL_API mjcl_status mjcl_renderer_set_texture(mjcl_renderer* renderer, uint32_t id,
                                               const mjcl_texture* texture, mjcl_error* error);
MJCL_API mjcl_status mjcl_renderer_set_scene(mjcl_renderer* renderer, const mjcl_scene* scene,
                                             mjcl_error* error);

// The pixels of one environment, over all of the scene's cameras.
MJCL_API size_t mjcl_renderer_pixel_count(const mjcl_renderer* renderer);

// `frames`, moved on by `env_count` environments: for filling one set of arrays in several calls.
MJCL_API mjcl_frames mjcl_frames_skip(const mjcl_renderer* renderer, const mjcl_frames* frames,
                                      size_t env_count);

// Returns when the frames are complete. The first call with a new kind of scene or output builds
// a program, which takes seconds until the driver has it in its cache.
MJCL_API mjcl_status mjcl_render(mjcl_renderer* renderer, const mjcl_batch* batch,
                                 const mjcl_frames* frames, mjcl_error* error);

// Waits for what was submitted with `no_wait`, and returns its first failure. Until then, use the
// renderer only to set a scene or to render; each of those waits for the last render first.
MJCL_API mjcl_status mjcl_wait(mjcl_renderer* renderer, mjcl_error* error);

// Turns `picture_count` depth pictures, each with its calibration and laid out one after the other
// as in mjcl_frames, into a world-space point (3 floats) for each pixel. NaN where nothing was hit.
MJCL_API mjcl_status mjcl_point_cloud(mjcl_renderer* renderer, size_t picture_count,
                                      const mjcl_calibration* calibration, const float* depth,
                                      float* points, mjcl_error* error);

//------------------------------------------------------------------------------ world-space meshes

// Zero means "default" in every field.
typedef struct mjcl_topology_desc {
  uint32_t slices;          // round a curved shape; default 28
  uint32_t stacks;          // from pole to pole; default 16
  float plane_half_size_m;  // where an infinite plane ends; default 10
  // (extra_geom_count) The shape, mesh and ids of each of an environment's extra geoms.
  const mjcl_geom* extra_geoms;
  uint32_t extra_geom_count;
} mjcl_topology_desc;

// The vertices and the faces of one geom.
typedef struct mjcl_geom_span {
  uint32_t first_vertex;
  uint32_t vertex_count;
  uint32_t first_face;
  uint32_t face_count;
} mjcl_geom_span;

// What the meshes of all environments share. The arrays belong to the renderer, and hold until it
// tessellates again.
typedef struct mjcl_topology {
  uint32_t vertex_count;
  uint32_t face_count;
  uint32_t geom_count;          // the scene's, then the extra ones
  const uint32_t* faces;        // (face_count x 3), counter-clockwise seen from outside
  const int32_t* ids;           // (face_count x 2): object_id and object_type
  const mjcl_geom_span* spans;  // (geom_count)
} mjcl_topology;

// Where the results go: the caller's memory. An output left NULL costs nothing. Both vectors are
// zero for an extra geom that is MJCL_SHAPE_NONE, and throughout a diverged environment.
typedef struct mjcl_vertices {
  uint32_t vertex_count;  // the topology's
  float* positions;       // (env_count x vertex_count x 3), in the world
  float* normals;         // (env_count x vertex_count x 3), unit
  bool* diverged;         // (env_count), as in mjcl_frames
} mjcl_vertices;

// Cuts the scene into triangles. That is cheap while `desc`, which may be NULL, the meshes and the
// geoms' shapes and ids are as they were at the last call. Poses and sizes play no part.
MJCL_API mjcl_status mjcl_tessellate(mjcl_renderer* renderer, const mjcl_topology_desc* desc,
                                     mjcl_topology* topology_out, mjcl_error* error);

// Puts the vertices of the last topology into the world, and fails if the scene no longer fits it.
// Each extra geom of the batch is either as the topology describes it, or MJCL_SHAPE_NONE.
MJCL_API mjcl_status mjcl_world_meshes(mjcl_renderer* renderer, const mjcl_batch* batch,
                                       const mjcl_vertices* vertices, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_CORE_H_
