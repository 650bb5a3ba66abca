// Writing a file whole or not at all. Each function reports its own failure.
#ifndef MJCL_CLI_OUTPUT_H_
#define MJCL_CLI_OUTPUT_H_

#include "draft.h"

// Finds a wrong path before the work is done, and not after it.
bool output_check_path(const char* path);

bool output_write(const char* path, mjcl_encoder* encode, const void* content);

#endif  // MJCL_CLI_OUTPUT_H_
