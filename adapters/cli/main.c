// The mjcl program: picks a command, and turns its result into an exit status.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mjcl/mjcl.h>
#include <mujoco/mujoco.h>

#include "commands.h"
#include "report.h"

enum { EXIT_USAGE = 2 };

static const cli_command* const commands[] = {&render_command, &view_command,    &calibrate_command,
                                              &bench_command,  &devices_command, NULL};

static void print_help(FILE* stream) {
  fputs(
      "Usage: mjcl COMMAND [OPTIONS]\n\n"
      "Renders batches of MuJoCo environments on any OpenCL device.\n\n",
      stream);
  for (const cli_command* const* command = commands; *command; command++) {
    fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
  }
  fputs("\n'mjcl COMMAND --help' lists a command's options; 'mjcl --version' the versions.\n",
        stream);
}

static int run_command(const cli_command* command, int argc, char** argv) {
  cli_options options;
  if (!options_parse(&command->syntax, argc, argv, &options)) {
    options_print_usage(stderr, command->name, &command->syntax);
    return EXIT_USAGE;
  }
  if (options.wants_help) {
    options_print_usage(stdout, command->name, &command->syntax);
    printf("\n%s.\n", command->summary);
    options_print_help(&command->syntax);
    return EXIT_SUCCESS;
  }
  return command->run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int dispatch(int argc, char** argv) {
  if (argc < 2) {
    report_error("a command is needed");
    print_help(stderr);
    return EXIT_USAGE;
  }
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
    print_help(stdout);
    return EXIT_SUCCESS;
  }
  if (strcmp(argv[1], "--version") == 0) {
    printf("mjcl %s (MuJoCo %s)\n", mjcl_version(), mj_versionString());
    return EXIT_SUCCESS;
  }
  for (const cli_command* const* command = commands; *command; command++) {
    if (strcmp(argv[1], (*command)->name) == 0) {
      return run_command(*command, argc - 1, argv + 1);
    }
  }
  report_error("'%s' is not a command", argv[1]);
  print_help(stderr);
  return EXIT_USAGE;
}

int main(int argc, char** argv) {
  const int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    report_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
  }
  return status;
}
