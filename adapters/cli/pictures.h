// A folder of PNG or JPEG files, one for each row of a table of joint positions.
#ifndef MJCL_CLI_PICTURES_H_
#define MJCL_CLI_PICTURES_H_

#include <stdint.h>

#include "joints.h"

typedef enum cli_picture_kind {
  PICTURE_MASK,
  PICTURE_DEPTH,
  PICTURE_RGB,
  PICTURE_KINDS
} cli_picture_kind;

typedef struct cli_pictures {
  cli_picture_kind kind;
  const char* folder;
  double depth_unit_m;

  // Set by pictures_read.
  struct dirent** listed;
  size_t listed_count;
  const char** names;  // of each view's file
  void* pixels;        // as mjcl_calibrate_desc takes them
  uint32_t width_px;
  uint32_t height_px;
} cli_pictures;

// Takes the files that the table names, else all, in the order of the numbers in their names. It
// reports its own failure. Call pictures_free afterwards, whether this fails or not.
bool pictures_read(cli_pictures* pictures, const cli_joints* joints);
void pictures_free(cli_pictures* pictures);

// The length of a file's name without the ending of a picture.
int pictures_stem_length(const char* name);

#endif  // MJCL_CLI_PICTURES_H_
