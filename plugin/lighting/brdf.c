// Each BRDF is a sum of at most three grey lobes, whose colours the kernel mixes from the albedo.
#include "lighting/brdf.h"

#include "status.h"

#define DIELECTRIC_REFLECTANCE 0.04f
#define LEAST_ALPHA 0.002  // a mirror, as far as ten bands can tell
#define MOST_EXPONENT 10000.0f

enum { ISOTROPIC_COLUMNS = 25, ANISOTROPIC_SIDE = 33, ROUGHNESS_ROWS = 21 };

static double fifth_power(double x) { return x * x * (x * x) * x; }

// Schlick's Fresnel term splits a lobe in two: the first is scaled by the reflectance at normal
// incidence, and the second is not.
static mjcl_vec split_by_fresnel(double lobe, double view_dot_half) {
  const double edge = fifth_power(1 - view_dot_half);
  return (mjcl_vec){lobe * (1 - edge), lobe * edge, 0};
}

static mjcl_vec phong(const mjcl_brdf* brdf, mjcl_vec view, mjcl_vec light) {
  const double cosine = mjcl_dot((mjcl_vec){-view.x, -view.y, view.z}, light);
  const double exponent = brdf->exponent[0];
  return (mjcl_vec){cosine > 0 ? (exponent + 2) / (2 * MJCL_PI) * pow(cosine, exponent) : 0, 0, 0};
}

// Ashikhmin and Shirley, "An Anisotropic Phong BRDF Model" (2000).
static mjcl_vec ashikhmin_shirley(const mjcl_brdf* brdf, mjcl_vec view, mjcl_vec light) {
  const mjcl_vec half = mjcl_unit(mjcl_along(view, light, 1));
  const double along = brdf->exponent[0], across = brdf->exponent[1];
  const double xx = half.x * half.x, yy = half.y * half.y, cosine = mjcl_dot(view, half);
  const double exponent = (along * xx + across * yy) / fmax(xx + yy, 1e-30);
  const double lobe = sqrt((along + 1) * (across + 1)) / (8 * MJCL_PI) * pow(half.z, exponent) /
                      (cosine * fmax(view.z, light.z));
  mjcl_vec lobes = split_by_fresnel(lobe, cosine);
  lobes.z =
      28 / (23 * MJCL_PI) * (1 - fifth_power(1 - view.z / 2)) * (1 - fifth_power(1 - light.z / 2));
  return lobes;
}

// With Smith's height-correlated masking, and alpha as the square of the roughness.
static mjcl_vec ggx(const mjcl_brdf* brdf, mjcl_vec view, mjcl_vec light) {
  const mjcl_vec half = mjcl_unit(mjcl_along(view, light, 1));
  const double alpha = fmax((double)brdf->roughness * brdf->roughness, LEAST_ALPHA);
  const double aa = alpha * alpha;
  const double spread = half.x * half.x + half.y * half.y + aa * half.z * half.z;
  const double masking = light.z * sqrt(aa + (1 - aa) * view.z * view.z) +
                         view.z * sqrt(aa + (1 - aa) * light.z * light.z);
  return split_by_fresnel(aa / (2 * MJCL_PI * spread * spread * masking), mjcl_dot(view, half));
}

static mjcl_status call_function(const mjcl_brdf* brdf, const float view[3], const float* lights,
                                 size_t count, float* values, mjcl_error* error) {
  MJCL_REQUIRE(brdf->function(brdf->context, view, lights, count, values),
               "the BRDF's function failed");
  for (size_t i = 0; i < 3 * count; i++) {
    const float* light = lights + i / 3 * 3;
    MJCL_REQUIRE(values[i] >= 0 && values[i] < MJCL_HUGE,
                 "the BRDF's function gives %g for the view (%g, %g, %g) and the light (%g, %g, "
                 "%g); it must be finite and not negative",
                 values[i], view[0], view[1], view[2], light[0], light[1], light[2]);
  }
  return MJCL_OK;
}

mjcl_status mjcl_brdf_evaluate(const mjcl_open_brdf* open, const float view[3], const float* lights,
                               size_t count, float* values, mjcl_error* error) {
  const mjcl_brdf* brdf = &open->brdf;
  if (brdf->kind == MJCL_BRDF_FUNCTION) {
    return call_function(brdf, view, lights, count, values, error);
  }
  const mjcl_vec from = mjcl_load(view);
  for (size_t i = 0; i < count; i++) {
    const mjcl_vec light = mjcl_load(lights + 3 * i);
    mjcl_store(brdf->kind == MJCL_BRDF_PHONG  ? phong(brdf, from, light)
               : brdf->kind == MJCL_BRDF_GGX  ? ggx(brdf, from, light)
               : brdf->kind == MJCL_BRDF_MERL ? mjcl_merl_at(open->measured, from, light)
                                              : ashikhmin_shirley(brdf, from, light),
               values + 3 * i);
  }
  return MJCL_OK;
}

bool mjcl_brdf_is_anisotropic(const mjcl_brdf* brdf) {
  return brdf->kind == MJCL_BRDF_ASHIKHMIN_SHIRLEY ||
         (brdf->kind == MJCL_BRDF_FUNCTION && brdf->is_anisotropic);
}

static mjcl_status check_range(const char* name, const float* values, int count, float most,
                               mjcl_error* error) {
  for (int i = 0; i < count; i++) {
    MJCL_REQUIRE(values[i] >= 0 && values[i] <= most, "%s is %g; it must be from 0 to %g", name,
                 values[i], most);
  }
  return MJCL_OK;
}

static mjcl_status check_brdf(const mjcl_brdf* brdf, mjcl_error* error) {
  MJCL_REQUIRE((unsigned)brdf->kind < MJCL_BRDF_KIND_COUNT,
               "kind is %d; it must be an mjcl_brdf_kind", brdf->kind);
  MJCL_REQUIRE(brdf->kind != MJCL_BRDF_MERL || brdf->path, "the MERL BRDF's path is NULL");
  MJCL_REQUIRE(brdf->kind != MJCL_BRDF_FUNCTION || brdf->function, "the BRDF's function is NULL");
  MJCL_TRY(check_range("specular", brdf->specular, 3, 1, error));
  MJCL_TRY(check_range("an exponent", brdf->exponent, 2, MOST_EXPONENT, error));
  MJCL_TRY(check_range("metallic", &brdf->metallic, 1, 1, error));
  return check_range("roughness", &brdf->roughness, 1, 1, error);
}

static void color_lobes(const mjcl_brdf* brdf, mjcl_brdf_table* table) {
  for (int color = 0; color < 3; color++) {
    if (brdf->kind == MJCL_BRDF_MERL || brdf->kind == MJCL_BRDF_FUNCTION) {
      table->plain[color][color] = 1;
      continue;
    }
    table->plain[0][color] =
        brdf->kind == MJCL_BRDF_GGX ? DIELECTRIC_REFLECTANCE : brdf->specular[color];
    table->plain[1][color] = 1;
    table->tinted[2][color] = 1 - brdf->specular[color];
  }
}

mjcl_status mjcl_brdf_open(const mjcl_brdf* brdf, mjcl_open_brdf* open_out,
                           mjcl_brdf_table* table_out, mjcl_error* error) {
  *open_out = (mjcl_open_brdf){.brdf = *brdf};
  MJCL_TRY(check_brdf(brdf, error));
  const bool is_ggx = brdf->kind == MJCL_BRDF_GGX, is_anisotropic = mjcl_brdf_is_anisotropic(brdf);
  const uint32_t lobe_count = brdf->kind == MJCL_BRDF_LAMBERT ? 0
                              : brdf->kind == MJCL_BRDF_PHONG ? 1
                              : is_ggx                        ? 2
                                                              : 3;
  *table_out = (mjcl_brdf_table){.columns = is_anisotropic ? ANISOTROPIC_SIDE : ISOTROPIC_COLUMNS,
                                 .rows = is_anisotropic                   ? ANISOTROPIC_SIDE
                                         : is_ggx && !brdf->has_roughness ? ROUGHNESS_ROWS
                                                                          : 1,
                                 .lobe_count = lobe_count,
                                 .is_metallic_roughness = is_ggx,
                                 .metallic = brdf->has_metallic ? brdf->metallic : -1,
                                 .matte = lobe_count < 3 ? 1 : 0};
  color_lobes(brdf, table_out);
  return brdf->kind == MJCL_BRDF_MERL ? mjcl_merl_read(brdf->path, &open_out->measured, error)
                                      : MJCL_OK;
}
