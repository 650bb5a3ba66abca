// What a scene is made of. The kernels read these structs as they are, so this file also compiles
// as OpenCL C and holds only 4-byte scalars.
//
// Metres, radians, z up, quaternions as w x y z. A zero field means "default" throughout.
#ifndef MJCL_TYPES_H_
#define MJCL_TYPES_H_

#ifdef __OPENCL_VERSION__
typedef uint uint32_t;
typedef int int32_t;
#else
#include <stdint.h>
#endif

// The comments give the meaning of mjcl_geom.size.
typedef enum mjcl_shape {
  MJCL_SHAPE_NONE,       // not drawn: pads a list
  MJCL_SHAPE_PLANE,      // half-sizes along x and y, where 0 is infinite; it faces +z
  MJCL_SHAPE_SPHERE,     // radius, -, -
  MJCL_SHAPE_CAPSULE,    // radius, -, half the length of its axis along z
  MJCL_SHAPE_ELLIPSOID,  // three radii
  MJCL_SHAPE_CYLINDER,   // radii along x and y, half-length along z
  MJCL_SHAPE_BOX,        // three half-sizes
  MJCL_SHAPE_MESH,       // a scale per axis, where 0 is 1
  MJCL_SHAPE_COUNT
} mjcl_shape;

// How a point p in a geom's frame finds its texel.
typedef enum mjcl_mapping {
  MJCL_MAPPING_NONE,     // no texture
  MJCL_MAPPING_SURFACE,  // 2D, at offset + scale * the shape's own coordinates (docs/look.md)
  MJCL_MAPPING_PLANAR,   // 2D, at offset + scale * (p.x, p.y)
  MJCL_MAPPING_CUBE,     // cube, in the direction scale * p
  MJCL_MAPPING_COUNT
} mjcl_mapping;

typedef struct mjcl_material {
  float rgba[4];      // transparent when alpha is below 0.995
  float emission;     // times rgb
  float specular;     // times white
  float shininess;    // the highlight's exponent / 128
  float reflectance;  // the first opaque plane or box with some is the scene's mirror
  uint32_t mapping;   // mjcl_mapping
  uint32_t texture;   // as given to mjcl_renderer_set_texture
  float texture_scale[3];
  float texture_offset[2];
  // The rest is for other shaders than MuJoCo's. A map is a 2D texture's id + 1; 0: none.
  uint32_t specular_map;  // its texels, from 0 to 255, are the highlight's exponent
  uint32_t normal_map;    // in tangent space
  float metallic;
  float roughness;
  uint32_t id;  // by which setters name it: in MuJoCo, 1 + its id. 0: it has none
} mjcl_material;

typedef enum mjcl_geom_flag {
  MJCL_GEOM_NO_SHADOW = 1 << 0,   // casts none
  MJCL_GEOM_UNLIT = 1 << 1,       // shows its colour as it is
  MJCL_GEOM_FOREGROUND = 1 << 2,  // counts as `coverage`
  MJCL_GEOM_TWO_SIDED = 1 << 3,   // back faces are drawn; a plane is opaque from behind too
} mjcl_geom_flag;

typedef struct mjcl_geom {
  uint32_t shape;  // mjcl_shape
  uint32_t mesh;   // as given to mjcl_renderer_set_mesh; a skinned mesh ignores body, pos and quat
  uint32_t flags;  // mjcl_geom_flag
  uint32_t body;
  float pos[3];   // in the body's frame
  float quat[4];  // in the body's frame; all zeros is no rotation
  float size[3];
  int32_t object_id;  // these two are written to `segmentation`
  int32_t object_type;
  // A plane or box with cells is lit at their corners, as OpenGL would; without, at every pixel.
  // A box's cells start at its corner, and a plane's at its centre.
  float cell_m[3];
  float cell_snap_m[2];  // a plane's cells follow the camera in steps of this length
  mjcl_material material;
} mjcl_geom;

// A point of a body that pulls on a vertex of a skin.
typedef struct mjcl_influence {
  uint32_t body;
  float weight;
  float pos[3];  // in the body's frame
} mjcl_influence;

// Only cameras and lights that follow a centre of mass need these.
typedef struct mjcl_body {
  float mass_kg;
  float center_of_mass[3];    // in the body's frame
  uint32_t descendant_count;  // they are the bodies right after this one
} mjcl_body;

typedef enum mjcl_mount_mode {
  MJCL_MOUNT_FIXED,       // position and direction are in the body's frame
  MJCL_MOUNT_TRACK,       // both are along the world's axes, from the body's position
  MJCL_MOUNT_TRACK_COM,   // the same, from the centre of mass of the body's subtree
  MJCL_MOUNT_TARGET,      // the position is in the body's frame; it points at the target body
  MJCL_MOUNT_TARGET_COM,  // the same, at the centre of mass of the target's subtree
  MJCL_MOUNT_COUNT
} mjcl_mount_mode;

// Where a camera or a light is.
typedef struct mjcl_mount {
  uint32_t mode;  // mjcl_mount_mode
  uint32_t body;
  uint32_t target_body;
  float pos[3];
} mjcl_mount;

typedef enum mjcl_light_kind {
  MJCL_LIGHT_DIRECTIONAL,
  MJCL_LIGHT_SPOT,
  MJCL_LIGHT_POINT,
  MJCL_LIGHT_HEAD,  // directional, along each camera's axis; casts no shadow
  MJCL_LIGHT_COUNT
} mjcl_light_kind;

typedef struct mjcl_light {
  uint32_t kind;  // mjcl_light_kind
  mjcl_mount mount;
  float direction[3];  // the way the light travels; default (0, 0, -1)
  float ambient[3];
  float diffuse[3];
  float specular[3];
  float attenuation[3];  // spot and point: 1 / (a0 + a1 d + a2 d^2); default (1, 0, 0)
  float cutoff_rad;      // spot: half the cone's angle
  float exponent;        // spot: the power of the cosine from its axis
  uint32_t casts_shadow;
  // Shadows fall only inside a square window around the light's axis. This is its half-width: in
  // metres for a directional light, as a tangent for a spot. 0: shadows at any range.
  float shadow_window;
  float shadow_near_m;  // with a window, only what is this far in front of the light casts
} mjcl_light;

typedef enum mjcl_projection {
  MJCL_PROJECTION_PERSPECTIVE,
  MJCL_PROJECTION_ORTHOGRAPHIC,
  MJCL_PROJECTION_FISHEYE,  // Kannala-Brandt, as cv::fisheye
  MJCL_PROJECTION_COUNT
} mjcl_projection;

// A camera looks along its -z with +y up. Row 0 is the top of its picture.
typedef struct mjcl_camera {
  mjcl_mount mount;
  float quat[4];  // all zeros is no rotation
  uint32_t width_px;
  uint32_t height_px;
  uint32_t projection;  // mjcl_projection
  float fovy_rad;       // spans the height; default 45 degrees. Unused when focal_px is given.
  float focal_px[2];    // OpenCV's fx and fy. An orthographic camera needs them: pixels per metre.
  float shift_px[2];    // the principal point, right of and below the picture's middle
  float distortion[8];  // OpenCV's k1 k2 p1 p2 k3 k4 k5 k6; k1 to k4 for a fisheye
  float near_m;         // default 0.01
  float far_m;          // default 100
} mjcl_camera;

typedef enum mjcl_look_flag {
  MJCL_LOOK_NO_SHADOWS = 1 << 0,
  MJCL_LOOK_NO_MIRROR = 1 << 1,
  MJCL_LOOK_PIXEL_LIGHTING =
      1 << 2,              // light every pixel, and not the corners of cells and triangles
  MJCL_LOOK_SKY = 1 << 3,  // sky_texture is the background
  MJCL_LOOK_FOG = 1 << 4,
  MJCL_LOOK_ADDITIVE = 1 << 5,   // transparent geoms add their colour and hide nothing
  MJCL_LOOK_WIREFRAME = 1 << 6,  // only the edges of triangles and cells; no shadows
} mjcl_look_flag;

// What holds for the whole picture.
typedef struct mjcl_look {
  uint32_t flags;    // mjcl_look_flag
  uint32_t samples;  // per pixel: 1 (default), 2, 4, 8 or 16
  float ambient;     // light that falls on everything
  float background[3];
  uint32_t sky_texture;  // a cube texture, whose +y is the world's up
  // The sky is an upright cylinder around the camera that hides what lies beyond it. This is its
  // radius and half-height as a share of the far plane's distance. 0: it hides nothing.
  float sky_range;
  float haze_ratio;  // the share of that radius over which an infinite plane fades into the sky
  float haze_color[3];
  float fog_start_m;
  float fog_end_m;
  float fog_color[3];
  float wire_width_px;   // default 1
  uint32_t wire_slices;  // round a curved shape; default 28
  uint32_t wire_stacks;  // along it; default 16
} mjcl_look;

// A camera as it was when a frame was taken, in OpenCV's convention: x right, y down, z forward,
// and pixel centres at whole numbers.
typedef struct mjcl_calibration {
  float intrinsics[9];          // (3 x 3), row-major
  float distortion[8];          // as in mjcl_camera
  float camera_from_world[12];  // (3 x 4), row-major: [R | t]
  uint32_t projection;          // mjcl_projection
  uint32_t width_px;
  uint32_t height_px;
  float near_m;
  float far_m;
} mjcl_calibration;

#endif  // MJCL_TYPES_H_
