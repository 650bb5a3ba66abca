#include "findings.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "mosaic.h"
#include "output.h"
#include "pictures.h"
#include "report.h"

static bool are_one_file(const char* a, const char* b) {
  struct stat first, second;
  return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

bool findings_check_paths(const cli_calibration_options* options) {
  if (are_one_file(options->result_path, options->lens_path)) {
    return report_error("-o would replace the camera file %s; choose another name",
                        options->lens_path);
  }
  const char* folder = options->overlay_folder;
  if (are_one_file(folder, options->masks_folder) || are_one_file(folder, options->depth_folder) ||
      are_one_file(folder, options->rgb_folder)) {
    return report_error("--overlays is %s, which holds the pictures; choose another folder",
                        folder);
  }
  struct stat status;
  if (folder && stat(folder, &status) == 0 && !S_ISDIR(status.st_mode)) {
    return report_error("--overlays is %s, which is not a folder", folder);
  }
  return !options->result_path || output_check_path(options->result_path);
}

static void print_numbers(const char* title, const double* values, int count) {
  printf("%-11s", title);
  for (int i = 0; i < count; i++) {
    printf(i + 1 < count ? "%10.6f " : "%10.6f\n", values[i]);
  }
}

void findings_print(const cli_findings* findings) {
  const mjcl_fit* fit = &findings->fit;
  const double *k = fit->intrinsics.matrix, *c = fit->covariance;
  for (size_t view = 0; view < findings->view_count; view++) {
    const double agreement = findings->view_agreements[view];
    printf("view       %s: ", findings->view_names[view]);
    printf(isnan(agreement) ? "nothing to compare\n" : "%.0f%% fits\n", floor(100 * agreement));
  }
  printf("converged  %s: %s\n", fit->converged ? "yes" : "no", fit->reason);
  printf("residual   %.2f pixels\n", fit->residual_px);
  printf("deviation  %.2f mm, %.3f degrees\n", 1000 * sqrt(c[0] + c[7] + c[14]),
         180 / M_PI * sqrt(c[21] + c[28] + c[35]));
  printf("body       %s\n", fit->body);
  printf("MJCF       %s\n", fit->mjcf);
  for (size_t row = 0; row < 3; row++) {
    print_numbers(row == 0 ? "OpenCV R|t" : "", fit->camera_from_body + 4 * row, 4);
  }
  printf("intrinsics fx %.2f, fy %.2f, cx %.2f, cy %.2f\n", k[0], k[4], k[2], k[5]);
  print_numbers("distortion", fit->intrinsics.distortion, fit->intrinsics.is_fisheye ? 4 : 8);
}

static bool save_overlays(const cli_findings* findings, const char* folder) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
    return report_error("cannot make the folder %s: %s", folder, strerror(errno));
  }
  const uint32_t width = findings->fit.intrinsics.width_px,
                 height = findings->fit.intrinsics.height_px;
  for (size_t view = 0; view < findings->view_count; view++) {
    const char* name = findings->view_names[view];
    char path[PATH_MAX + NAME_MAX + 16];
    snprintf(path, sizeof path, "%s/%.*s.overlay.png", folder, pictures_stem_length(name), name);
    const cli_tiles tile = {{1, width, height}, findings->overlays + view * width * height * 3};
    if (!mosaic_write(path, &tile)) {
      return false;
    }
  }
  printf("wrote      %zu overlays in %s\n", findings->view_count, folder);
  return true;
}

bool findings_save(const cli_findings* findings, const cli_calibration_options* options) {
  mjcl_error error;
  if (options->result_path) {
    if (mjcl_fit_save(&findings->fit, options->result_path, &error) != MJCL_OK) {
      return report_error("%s", error.message);
    }
    printf("wrote      %s\n", options->result_path);
  }
  return !options->overlay_folder || save_overlays(findings, options->overlay_folder);
}
