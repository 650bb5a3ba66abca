// Writing a file whole or not at all. Each function reports its own failure.
#ifndef MJCL_CLI_OUTPUT_H_
#define MJCL_CLI_OUTPUT_H_

#include <stdbool.h>
#include <stdio.h>

// Returns what went wrong, or NULL. It may leave the stream's own errors to the caller.
typedef const char* cli_encoder(FILE* file, const void* content);

// Finds a wrong path before the work is done, and not after it.
bool output_check_path(const char* path);

bool output_write(const char* path, cli_encoder* encode, const void* content);

#endif  // MJCL_CLI_OUTPUT_H_
