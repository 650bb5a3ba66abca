// A file that has no name until it is whole, so that not even a killed process leaves a part of it.
#ifndef MJCL_VIDEO_DRAFT_H_
#define MJCL_VIDEO_DRAFT_H_

#include <limits.h>

#include <mjcl/core.h>

// The file that `path` means now, whatever the working directory becomes.
mjcl_status mjcl_draft_target(const char* path, char target_out[PATH_MAX], mjcl_error* error);

// Opens an empty, nameless file on the disk of `target`.
mjcl_status mjcl_draft_open(const char* target, int* file_out, mjcl_error* error);

// Replaces `target` by the file's content, whole or not at all.
mjcl_status mjcl_draft_publish(int file, const char* target, mjcl_error* error);

#endif  // MJCL_VIDEO_DRAFT_H_
