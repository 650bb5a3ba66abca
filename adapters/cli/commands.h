// The program's commands. To add one, write its file, and list it here and in main.c.
#ifndef MJCL_CLI_COMMANDS_H_
#define MJCL_CLI_COMMANDS_H_

#include <stdbool.h>

#include "options.h"

typedef struct cli_command {
  const char* name;
  const char* summary;
  cli_syntax syntax;
  bool (*run)(const cli_options* options);  // on failure it has reported the cause
} cli_command;

extern const cli_command render_command;
extern const cli_command view_command;
extern const cli_command calibrate_command;
extern const cli_command bench_command;
extern const cli_command devices_command;

#endif  // MJCL_CLI_COMMANDS_H_
