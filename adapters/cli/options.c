#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <mjcl/mjcl.h>
#include <mjcl/video.h>

#include "report.h"

typedef enum value_kind {
  VALUE_TEXT,
  VALUE_COUNT,           // a uint32_t, from 0
  VALUE_POSITIVE_COUNT,  // from 1
  VALUE_AMOUNT,          // a positive double
  VALUE_SIZE,
  VALUE_OUTPUT,
} value_kind;

#define INTO(kind, field) kind, offsetof(cli_options, field)

static const struct {
  const char* name;
  const char* usage;
  const char* help;
  value_kind kind;
  size_t offset;
} known_options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "-o OUT.png",
                       "a tile for each environment; OUT.mp4, a video; OUT.obj, the first's meshes",
                       INTO(VALUE_OUTPUT, output_path)},
    [OPTION_JOINTS] = {"joints", "--joints TABLE",
                       "a CSV file with a row of joint positions for each view",
                       INTO(VALUE_TEXT, calibration.joints_path)},
    [OPTION_MASKS] = {"masks", "--masks DIR",
                      "PNG or JPEG files that are bright where the foreground is seen",
                      INTO(VALUE_TEXT, calibration.masks_folder)},
    [OPTION_DEPTH] = {"depth", "--depth DIR", "16-bit PNG files of depth along the axis",
                      INTO(VALUE_TEXT, calibration.depth_folder)},
    [OPTION_RGB] = {"rgb", "--rgb DIR", "PNG or JPEG files, as the camera took them",
                    INTO(VALUE_TEXT, calibration.rgb_folder)},
    [OPTION_RESULT] = {"output", "-o OUT.yaml", "saves the result",
                       INTO(VALUE_TEXT, calibration.result_path)},
    [OPTION_OVERLAYS] = {"overlays", "--overlays DIR",
                         "saves each view with the fitted model drawn on it",
                         INTO(VALUE_TEXT, calibration.overlay_folder)},
    [OPTION_LENS] = {"lens", "--lens FILE",
                     "a ROS or OpenCV camera file (default: the camera's own intrinsics)",
                     INTO(VALUE_TEXT, calibration.lens_path)},
    [OPTION_GUESS] = {"guess", "--guess FILE",
                      "an earlier result to start from, in place of --camera",
                      INTO(VALUE_TEXT, calibration.guess_path)},
    [OPTION_FOREGROUND] = {"foreground", "--foreground A,B",
                           "the bodies that the masks show (default: each tree with a joint)",
                           INTO(VALUE_TEXT, calibration.foreground)},
    [OPTION_FIT] = {"fit", "--fit A,B",
                    "intrinsics to fit too: focal, aspect, principal, distortion",
                    INTO(VALUE_TEXT, calibration.fitted)},
    [OPTION_ANGLES] = {"angles", "--angles UNIT",
                       "rad or deg, where the table's header names none (default: rad)",
                       INTO(VALUE_TEXT, calibration.angle_unit)},
    [OPTION_DEPTH_UNIT] = {"depth-unit", "--depth-unit M", "the metres in one level of depth",
                           INTO(VALUE_AMOUNT, calibration.depth_unit_m)},
    [OPTION_STARTS] = {"starts", "--starts N",
                       "guesses to try (default: 24, and 96 more if none fits well)",
                       INTO(VALUE_POSITIVE_COUNT, calibration.start_count)},
    [OPTION_TOLERANCE] = {"tolerance", "--tolerance T",
                          "for 3 sigma, in radians and as a share of distance (default: 0.01)",
                          INTO(VALUE_AMOUNT, calibration.tolerance)},
    [OPTION_ENVS] = {"envs", "--envs N", "how many environments",
                     INTO(VALUE_POSITIVE_COUNT, env_count)},
    [OPTION_SIZE] = {"size", "--size WxH", "the pixels of one frame", INTO(VALUE_SIZE, width_px)},
    [OPTION_CAMERA] = {"camera", "--camera NAME",
                       "a name or an id; -1 is the free camera (default: the model's first)",
                       INTO(VALUE_TEXT, camera)},
    [OPTION_STEPS] = {"steps", "--steps K", "physics steps, each followed by a render",
                      INTO(VALUE_COUNT, step_count)},
    [OPTION_EVERY] = {"every", "--every K", "a video shows every Kth step (default: 1)",
                      INTO(VALUE_POSITIVE_COUNT, steps_per_frame)},
    [OPTION_FPS] = {"fps", "--fps F", "a video's frames per second (default: 30)",
                    INTO(VALUE_AMOUNT, frames_per_s)},
    [OPTION_ATTACH] = {"attach", "--attach NAME", "show the frames of a running program",
                       INTO(VALUE_TEXT, attach_name)},
    [OPTION_DEVICE] = {"device", "--device D", "auto, cpu, gpu, an index or a part of a name",
                       INTO(VALUE_TEXT, device)},
};

// Reads the digits at the start of `text`. Returns what follows them, or NULL if they are missing
// or out of range.
static const char* read_count(const char* text, uint32_t least, uint32_t most, uint32_t* count) {
  if (!isdigit((unsigned char)text[0])) {
    return NULL;
  }
  char* rest;
  const unsigned long long value = strtoull(text, &rest, 10);
  *count = (uint32_t)value;
  return value >= least && value <= most ? rest : NULL;
}

static bool parse_count(cli_option option, const char* text, uint32_t least, uint32_t* count) {
  const char* rest = read_count(text, least, INT32_MAX, count);
  if (!rest || *rest) {
    return report_error("--%s is '%s'; it must be a whole number from %u to %d",
                        known_options[option].name, text, least, INT32_MAX);
  }
  return true;
}

static bool parse_amount(cli_option option, const char* text, double* amount) {
  char* rest;
  *amount = strtod(text, &rest);
  return (!*rest && *amount > 0 && isfinite(*amount)) ||
         report_error("--%s is '%s'; it must be a positive number", known_options[option].name,
                      text);
}

static bool parse_size(const char* text, cli_options* options) {
  const char* rest = read_count(text, 1, MJCL_MAX_SIDE_PX, &options->width_px);
  rest =
      rest && *rest == 'x' ? read_count(rest + 1, 1, MJCL_MAX_SIDE_PX, &options->height_px) : NULL;
  if (!rest || *rest) {
    return report_error("--size is '%s'; it must be WxH, such as 84x84, with sides from 1 to %d",
                        text, MJCL_MAX_SIDE_PX);
  }
  return true;
}

// No other ending is taken, which also keeps a slip from writing over the model.
static bool parse_output(const char* text, cli_options* options) {
  const char* extension = strrchr(text, '.');
  options->output_path = text;
  options->output_is_obj = extension && strcasecmp(extension, ".obj") == 0;
  return options->output_is_obj || (extension && strcasecmp(extension, ".png") == 0) ||
         mjcl_video_has_ending(text) ||
         report_error("-o is '%s'; it must end in .png or .obj, or in .mp4, .webm, .gif or .mkv",
                      text);
}

static bool parse_value(cli_option option, const char* text, cli_options* options) {
  if (!*text) {
    return report_error("--%s is empty; it needs a value", known_options[option].name);
  }
  void* field = (char*)options + known_options[option].offset;
  switch (known_options[option].kind) {
    case VALUE_TEXT:
      *(const char**)field = text;
      break;
    case VALUE_COUNT:
      return parse_count(option, text, 0, field);
    case VALUE_POSITIVE_COUNT:
      return parse_count(option, text, 1, field);
    case VALUE_AMOUNT:
      return parse_amount(option, text, field);
    case VALUE_SIZE:
      return parse_size(text, options);
    case VALUE_OUTPUT:
      return parse_output(text, options);
  }
  return true;
}

// Sorts the command line into the model's path and the text of each option.
static bool split_arguments(const cli_syntax* syntax, int argc, char** argv,
                            const char* values[OPTION_COUNT], cli_options* options) {
  enum { FIRST_CODE = 256 };  // past the letters of short options
  struct option known[OPTION_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
  int known_count = 1;
  for (int i = 0; i < OPTION_COUNT; i++) {
    if (syntax->options[i].accepted) {
      known[known_count++] =
          (struct option){known_options[i].name, required_argument, NULL, FIRST_CODE + i};
    }
  }

  const int output = syntax->options[OPTION_RESULT].accepted ? OPTION_RESULT : OPTION_OUTPUT;
  const char* letters = syntax->options[output].accepted ? ":ho:" : ":h";
  for (int code; (code = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
    if (code == 'h') {
      options->wants_help = true;
      return true;
    }
    if (code == ':') {
      return report_error("%s needs a value", argv[optind - 1]);
    }
    if (code == '?') {
      const char letter[] = {'-', (char)optopt, '\0'};
      return report_error("'%s' is not an option of %s",
                          optopt && optopt != 'h' ? letter : argv[optind - 1], argv[0]);
    }
    values[code == 'o' ? output : code - FIRST_CODE] = optarg;
  }

  if (syntax->takes_model && (optind < argc || !syntax->model_is_optional)) {
    if (optind == argc) {
      return report_error("%s needs a MODEL: an .xml, .urdf or .mjb file", argv[0]);
    }
    options->model_path = argv[optind++];
  }
  return optind == argc || report_error("%s does not expect '%s'", argv[0], argv[optind]);
}

bool options_parse(const cli_syntax* syntax, int argc, char** argv, cli_options* options_out) {
  *options_out = (cli_options){0};
  const char* values[OPTION_COUNT] = {0};
  if (!split_arguments(syntax, argc, argv, values, options_out)) {
    return false;
  }
  for (cli_option i = 0; i < OPTION_COUNT && !options_out->wants_help; i++) {
    const char* text = values[i] ? values[i] : syntax->options[i].default_value;
    if (!text && syntax->options[i].required) {
      return report_error("%s needs %s", argv[0], known_options[i].usage);
    }
    if (text && !parse_value(i, text, options_out)) {
      return false;
    }
  }
  return options_out->wants_help || !syntax->check || syntax->check(options_out);
}

void options_print_usage(FILE* stream, const char* command_name, const cli_syntax* syntax) {
  fprintf(stream, "Usage: mjcl %s", command_name);
  if (syntax->takes_model) {
    fputs(syntax->model_is_optional ? " [MODEL]" : " MODEL", stream);
  }
  for (int i = 0; i < OPTION_COUNT; i++) {
    if (syntax->options[i].accepted) {
      fprintf(stream, syntax->options[i].required ? " %s" : " [%s]", known_options[i].usage);
    }
  }
  fputc('\n', stream);
}

void options_print_help(const cli_syntax* syntax) {
  if (syntax->takes_model) {
    printf("\n  %-18s %s\n", "MODEL", "an .xml, .urdf or .mjb file");
  }
  for (int i = 0; i < OPTION_COUNT; i++) {
    const cli_option_use* use = &syntax->options[i];
    if (use->accepted) {
      printf("  %-18s %s", known_options[i].usage, known_options[i].help);
      if (use->default_value) {
        printf(" (default: %s)", use->default_value);
      }
      putchar('\n');
    }
  }
}
