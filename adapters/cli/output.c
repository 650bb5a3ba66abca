#include "output.h"

#include "report.h"

bool output_check_path(const char* path) {
  mjcl_error error;
  return mjcl_draft_check(path, &error) == MJCL_OK || report_error("%s", error.message);
}

bool output_write(const char* path, mjcl_encoder* encode, const void* content) {
  mjcl_error error;
  return mjcl_draft_write(path, encode, content, &error) == MJCL_OK ||
         report_error("%s", error.message);
}
