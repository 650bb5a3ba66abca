// What `calibrate` prints and saves. Each function reports its own failure.
#ifndef MJCL_CLI_FINDINGS_H_
#define MJCL_CLI_FINDINGS_H_

#include <mjcl/calibrate.h>

#include "options.h"

typedef struct cli_findings {
  mjcl_fit fit;
  size_t view_count;
  const char* const* view_names;
  double* view_agreements;
  uint8_t* overlays;  // NULL if none are wanted
} cli_findings;

// Finds a wrong place for the output before the work is done.
bool findings_check_paths(const cli_calibration_options* options);

void findings_print(const cli_findings* findings);
bool findings_save(const cli_findings* findings, const cli_calibration_options* options);

#endif  // MJCL_CLI_FINDINGS_H_
