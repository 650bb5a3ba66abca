// A command's arguments: reading them, and describing them to the user.
#ifndef MJCL_CLI_OPTIONS_H_
#define MJCL_CLI_OPTIONS_H_

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum cli_option {
  OPTION_OUTPUT,
  OPTION_JOINTS,
  OPTION_MASKS,
  OPTION_DEPTH,
  OPTION_RGB,
  OPTION_RESULT,
  OPTION_OVERLAYS,
  OPTION_LENS,
  OPTION_GUESS,
  OPTION_FOREGROUND,
  OPTION_FIT,
  OPTION_ANGLES,
  OPTION_DEPTH_UNIT,
  OPTION_STARTS,
  OPTION_TOLERANCE,
  OPTION_ENVS,
  OPTION_SIZE,
  OPTION_CAMERA,
  OPTION_STEPS,
  OPTION_EVERY,
  OPTION_FPS,
  OPTION_ATTACH,
  OPTION_DEVICE,
  OPTION_COUNT
} cli_option;

// How one command takes one option.
typedef struct cli_option_use {
  bool accepted;
  bool required;
  const char* default_value;  // as a user would type it; may be NULL
} cli_option_use;

// Of `calibrate`. What is not given is NULL or 0.
typedef struct cli_calibration_options {
  const char* joints_path;
  const char* masks_folder;
  const char* depth_folder;
  const char* rgb_folder;
  const char* result_path;
  const char* overlay_folder;
  const char* lens_path;
  const char* guess_path;
  const char* foreground;  // names, with commas between them
  const char* fitted;      // likewise
  const char* angle_unit;
  double depth_unit_m;
  double tolerance;
  uint32_t start_count;
} cli_calibration_options;

typedef struct cli_options {
  bool wants_help;  // then the rest may be unset
  const char* model_path;
  bool output_is_obj;
  const char* output_path;
  const char* camera;  // NULL: the model's first, else the free camera
  const char* attach_name;
  const char* device;
  uint32_t env_count;
  uint32_t step_count;
  uint32_t steps_per_frame;  // of a video; 0 if not given, as the next is
  double frames_per_s;
  uint32_t width_px;
  uint32_t height_px;
  cli_calibration_options calibration;
} cli_options;

typedef struct cli_syntax {
  bool takes_model;
  bool model_is_optional;
  cli_option_use options[OPTION_COUNT];
  // Reports options that do not go together, and returns false. May be NULL.
  bool (*check)(const cli_options* options);
} cli_syntax;

// argv[0] is the command's name. Reports what is wrong with a command line, and returns false.
bool options_parse(const cli_syntax* syntax, int argc, char** argv, cli_options* options_out);

void options_print_usage(FILE* stream, const char* command_name, const cli_syntax* syntax);
void options_print_help(const cli_syntax* syntax);

#endif  // MJCL_CLI_OPTIONS_H_
