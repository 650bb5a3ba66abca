// Output files, which are whole or absent: each is drafted beside its place, and then renamed.
#ifndef MJCL_DRAFT_H_
#define MJCL_DRAFT_H_

#include <limits.h>
#include <stdio.h>

#include <mjcl/core.h>

// Returns what went wrong, or NULL. It may leave the stream's own errors to the caller.
typedef const char* mjcl_encoder(FILE* file, const void* content);

mjcl_status mjcl_draft_write(const char* path, mjcl_encoder* encode, const void* content,
                             mjcl_error* error);

// Finds a wrong path before the work is done, and not after it.
mjcl_status mjcl_draft_check(const char* path, mjcl_error* error);

// A file that takes long has no name meanwhile, so that a killed process leaves no part of it.

// The file that `path` means now, whatever the working directory becomes.
mjcl_status mjcl_draft_target(const char* path, char target_out[PATH_MAX], mjcl_error* error);

// Opens an empty, nameless file on the disk of `target`.
mjcl_status mjcl_draft_open(const char* target, int* file_out, mjcl_error* error);

// Replaces `target` by the file's content.
mjcl_status mjcl_draft_publish(int file, const char* target, mjcl_error* error);

#endif  // MJCL_DRAFT_H_
