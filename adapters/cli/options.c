#include "options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <mjcl/mjcl.h>

#include "report.h"

static const struct {
  const char* name;
  const char* usage;
  const char* help;
} option_texts[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "-o OUT.png",
                       "a tile for each environment; or OUT.obj, the first one's meshes"},
    [OPTION_ENVS] = {"envs", "--envs N", "how many environments"},
    [OPTION_SIZE] = {"size", "--size WxH", "the pixels of one frame"},
    [OPTION_CAMERA] = {"camera", "--camera NAME",
                       "a name or an id; -1 is the free camera (default: the model's first)"},
    [OPTION_STEPS] = {"steps", "--steps K", "physics steps, each followed by a render"},
    [OPTION_DEVICE] = {"device", "--device D", "auto, cpu, gpu, an index or a part of a name"},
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
                        option_texts[option].name, text, least, INT32_MAX);
  }
  return true;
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
         report_error("-o is '%s'; it must end in .png or .obj", text);
}

static bool parse_value(cli_option option, const char* text, cli_options* options) {
  if (!*text) {
    return report_error("--%s is empty; it needs a value", option_texts[option].name);
  }
  switch (option) {
    case OPTION_OUTPUT:
      return parse_output(text, options);
    case OPTION_CAMERA:
      options->camera = text;
      break;
    case OPTION_DEVICE:
      options->device = text;
      break;
    case OPTION_ENVS:
      return parse_count(option, text, 1, &options->env_count);
    case OPTION_STEPS:
      return parse_count(option, text, 0, &options->step_count);
    case OPTION_SIZE:
      return parse_size(text, options);
    case OPTION_COUNT:
      break;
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
          (struct option){option_texts[i].name, required_argument, NULL, FIRST_CODE + i};
    }
  }

  const char* letters = syntax->options[OPTION_OUTPUT].accepted ? ":ho:" : ":h";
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
    values[code == 'o' ? OPTION_OUTPUT : code - FIRST_CODE] = optarg;
  }

  if (syntax->takes_model) {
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
      return report_error("%s needs %s", argv[0], option_texts[i].usage);
    }
    if (text && !parse_value(i, text, options_out)) {
      return false;
    }
  }
  return true;
}

void options_print_usage(FILE* stream, const char* command_name, const cli_syntax* syntax) {
  fprintf(stream, "Usage: mjcl %s%s", command_name, syntax->takes_model ? " MODEL" : "");
  for (int i = 0; i < OPTION_COUNT; i++) {
    if (syntax->options[i].accepted) {
      fprintf(stream, syntax->options[i].required ? " %s" : " [%s]", option_texts[i].usage);
    }
  }
  fputc('\n', stream);
}

void options_print_help(const cli_syntax* syntax) {
  if (syntax->takes_model) {
    printf("\n  %-14s %s\n", "MODEL", "an .xml, .urdf or .mjb file");
  }
  for (int i = 0; i < OPTION_COUNT; i++) {
    const cli_option_use* use = &syntax->options[i];
    if (use->accepted) {
      printf("  %-14s %s", option_texts[i].usage, option_texts[i].help);
      if (use->default_value) {
        printf(" (default: %s)", use->default_value);
      }
      putchar('\n');
    }
  }
}
