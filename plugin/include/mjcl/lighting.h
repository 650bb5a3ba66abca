// Light from an environment map, by spherical harmonics (docs/lighting.md).
//
// Light of `bands` bands has bands^2 coefficients for each of red, green and blue, laid out as
// (bands^2 x 3). Coefficient l (l + 1) + m is that of the real harmonic Y_lm, with z up and without
// the Condon-Shortley sign. Every function copies what it is given. Zero means "default".
#ifndef MJCL_LIGHTING_H_
#define MJCL_LIGHTING_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MJCL_MIN_BANDS = 2, MJCL_DEFAULT_BANDS = 5, MJCL_MAX_BANDS = 10 };

// Switches from MuJoCo's look to the environment and the scene's lights, or back, which forgets all
// that was set here. `color` is then linear radiance, and `rgb` its sRGB encoding. Until one is
// set, the environment has a radiance of 0.5 all round.
MJCL_API mjcl_status mjcl_lighting_enable(mjcl_renderer* renderer, bool is_on, mjcl_error* error);

// What radiance is multiplied by on its way to `rgb`. At first it is 1.
MJCL_API mjcl_status mjcl_lighting_set_exposure(mjcl_renderer* renderer, float exposure,
                                                mjcl_error* error);

//------------------------------------------------------------------------------------------- light

typedef enum mjcl_environment_kind {
  // Row 0 is +z. The middle column is +x, and +y lies a quarter of the width to its left.
  MJCL_ENVIRONMENT_EQUIRECTANGULAR,
  MJCL_ENVIRONMENT_CUBE,  // six stacked squares, as a sky texture has them
  MJCL_ENVIRONMENT_COEFFICIENTS,
  MJCL_ENVIRONMENT_SKY,  // the scene's sky texture, as it is now
  MJCL_ENVIRONMENT_KIND_COUNT
} mjcl_environment_kind;

typedef struct mjcl_environment {
  mjcl_environment_kind kind;
  // Linear radiance as (count x height x width x 3), or coefficients as (count x bands^2 x 3).
  const float* values;
  uint32_t width;
  uint32_t height;
  size_t count;  // one for each member of the population; 0: one for all
  uint32_t bands;
  bool is_windowed;    // band l is scaled by (1 + cos(pi l / bands)) / 2, against ringing
  bool is_background;  // shown in place of the sky
} mjcl_environment;

// After a failure the light is as it was.
MJCL_API mjcl_status mjcl_lighting_set_environment(mjcl_renderer* renderer,
                                                   const mjcl_environment* environment,
                                                   mjcl_error* error);

// Turns the environment in the world, by (count x 4) quaternions: one for each member of the
// population, or with a count of 0 one for all. NULL: not at all. It outlasts a new environment.
MJCL_API mjcl_status mjcl_lighting_set_rotation(mjcl_renderer* renderer, const float* quats,
                                                size_t count, mjcl_error* error);

// The light as it was set, before its window and its rotation. MJCL_GRADIENT_HARMONICS in
// <mjcl/gradient.h> is the gradient by one environment's (bands^2 x 3).
typedef struct mjcl_light_coefficients {
  const float* values;  // (count x bands^2 x 3); it holds until the next environment is set
  size_t count;         // 0: one for all
  uint32_t bands;
} mjcl_light_coefficients;

MJCL_API mjcl_status mjcl_lighting_coefficients(mjcl_renderer* renderer,
                                                mjcl_light_coefficients* coefficients_out,
                                                mjcl_error* error);

// A point from which the scene is seen, to light it with what arrives there.
typedef struct mjcl_light_probe {
  uint32_t body;
  float pos[3];  // from the body's position, along the world's axes
  float near_m;  // what is closer along a face's axis is left out; default 0.01
} mjcl_light_probe;

// From now on each render first draws a 6 x 16 x 16 cube around the probe, under the environment
// and with that as its background, and is then lit by the cube. NULL ends that.
MJCL_API mjcl_status mjcl_lighting_set_probe(mjcl_renderer* renderer, const mjcl_light_probe* probe,
                                             mjcl_error* error);

// Turns (bands^2 x 3) coefficients by a quaternion, on the host. `turned` may be `coefficients`.
MJCL_API mjcl_status mjcl_harmonics_rotate(uint32_t bands, const float quat[4],
                                           const float* coefficients, float* turned,
                                           mjcl_error* error);

typedef struct mjcl_radiance_picture {
  float* values;  // (height x width x 3), linear
  uint32_t width;
  uint32_t height;
} mjcl_radiance_picture;

// Reads a Radiance HDR, an OpenEXR or a PNG file, whatever its name. A PNG is decoded from sRGB.
MJCL_API mjcl_status mjcl_radiance_picture_read(const char* path,
                                                mjcl_radiance_picture* picture_out,
                                                mjcl_error* error);
MJCL_API void mjcl_radiance_picture_free(mjcl_radiance_picture* picture);

//--------------------------------------------------------------------------------------- materials

// "Albedo" is the material's colour times its texture.
typedef enum mjcl_brdf_kind {
  MJCL_BRDF_LAMBERT,
  MJCL_BRDF_PHONG,              // Lambert, and a normalised lobe round the mirror direction
  MJCL_BRDF_ASHIKHMIN_SHIRLEY,  // anisotropic; the albedo is its diffuse colour
  MJCL_BRDF_GGX,                // Lambert times (1 - metallic), and a microfacet lobe
  MJCL_BRDF_MERL,               // measured; this and the next have their own colour
  MJCL_BRDF_FUNCTION,
  MJCL_BRDF_KIND_COUNT
} mjcl_brdf_kind;

// Writes the BRDF, without its cosine, as (count x 3) for one view and (count x 3) directions
// toward the light. All are unit vectors, with x along the brush and z along the normal. Returning
// false ends the projection with an error.
typedef bool mjcl_brdf_function(void* context, const float view[3], const float* lights,
                                size_t count, float* values);

typedef struct mjcl_brdf {
  mjcl_brdf_kind kind;
  float specular[3];  // Phong's lobe; Ashikhmin-Shirley's reflectance at normal incidence
  float exponent[2];  // Phong's; Ashikhmin-Shirley's along and across the brush
  bool has_metallic;  // for GGX, in place of the material's
  bool has_roughness;
  float metallic;
  float roughness;
  const char* path;              // of a MERL file
  mjcl_brdf_function* function;  // called only during mjcl_lighting_set_brdf
  void* context;
  bool is_anisotropic;  // the function is; it is then sampled for 1,089 views in place of 25
} mjcl_brdf;

// A number for each point of a surface, laid on it as a texture is. Row 0 is v = 0.
typedef struct mjcl_surface_map {
  const float* values;  // (height x width); NULL: there is none
  uint32_t width;
  uint32_t height;
} mjcl_surface_map;

enum { MJCL_MAX_BRDF_LAYERS = 8 };

typedef struct mjcl_brdf_desc {
  const mjcl_brdf* layers;  // (layer_count); with none the material is Lambertian again
  uint32_t layer_count;
  mjcl_surface_map blend;      // needed with several layers: 0 is the first and 1 the last
  float brush[3];              // in the geom's frame; default (1, 0, 0)
  bool is_brushed_around;      // in circles round that axis, in place of along it
  mjcl_surface_map brush_rad;  // turns the brush about the normal
  float map_repeat[2];         // default 1; on an endless plane, per metre
} mjcl_brdf_desc;

// Projects the BRDFs into tables for the geoms whose mjcl_material.id is `material`. After a
// failure the material is as it was.
MJCL_API mjcl_status mjcl_lighting_set_brdf(mjcl_renderer* renderer, uint32_t material,
                                            const mjcl_brdf_desc* desc, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_LIGHTING_H_
