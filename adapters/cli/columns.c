#include "columns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool is_filler(char c) { return isspace((unsigned char)c) || ispunct((unsigned char)c); }

// `a` has `length` bytes.
static bool are_alike(const char* a, size_t length, const char* b) {
  for (const char* end = a + length;; a++, b++) {
    while (a < end && is_filler(*a)) {
      a++;
    }
    while (is_filler(*b)) {
      b++;
    }
    if (a == end || tolower((unsigned char)*a) != tolower((unsigned char)*b)) {
      return a == end && !*b;
    }
  }
}

static bool is_among(const char* title, size_t length, const char* const* words, size_t count) {
  bool is = false;
  for (size_t i = 0; i < count; i++) {
    is |= are_alike(title, length, words[i]);
  }
  return is;
}

static double unit_of(const char* text, int joint_type) {
  static const struct {
    const char* name;
    int joint_type;
    double size;
  } units[] = {{"rad", mjJNT_HINGE, 1},          {"radians", mjJNT_HINGE, 1},
               {"deg", mjJNT_HINGE, CLI_DEGREE}, {"degrees", mjJNT_HINGE, CLI_DEGREE},
               {"°", mjJNT_HINGE, CLI_DEGREE},   {"m", mjJNT_SLIDE, 1},
               {"cm", mjJNT_SLIDE, 0.01},        {"mm", mjJNT_SLIDE, 0.001}};
  for (size_t i = 0; i < COUNT(units); i++) {
    if (units[i].joint_type == joint_type && are_alike(text, strlen(text), units[i].name)) {
      return units[i].size;
    }
  }
  return *text ? -1 : 0;
}

int column_count_of(const mjModel* model, int joint) {
  return model->jnt_type[joint] == mjJNT_FREE ? 7 : model->jnt_type[joint] == mjJNT_BALL ? 4 : 1;
}

// The name is the title's first `length` bytes, and its unit is the rest.
static cli_column find_joint(const mjModel* model, const char* title, size_t length) {
  cli_column found = {0};
  for (int joint = 0; joint < model->njnt; joint++) {
    const char* own = mj_id2name(model, mjOBJ_JOINT, joint);
    const int count = column_count_of(model, joint);
    for (int part = 0; own && part < count; part++) {
      char name[1024];
      snprintf(name, sizeof name, count > 1 ? "%s_%d" : "%s", own, part);
      const cli_column column = {COLUMN_JOINT, joint, model->jnt_qposadr[joint] + part,
                                 unit_of(title + length, model->jnt_type[joint])};
      if (strlen(name) == length && strncmp(title, name, length) == 0) {
        return column;
      }
      if (are_alike(title, length, name)) {
        found = found.kind == COLUMN_UNKNOWN ? column : (cli_column){.kind = COLUMN_AMBIGUOUS};
      }
    }
  }
  return found;
}

cli_column column_of(const mjModel* model, const char* title) {
  static const char* const files[] = {"file", "filename", "image", "picture", "mask", "path"};
  static const char* const notes[] = {"",   "time", "timestamp", "t",    "index",
                                      "id", "view", "frame",     "note", "comment"};
  size_t length = strcspn(title, "([");
  while (length > 0 && title[length - 1] == ' ') {
    length--;
  }
  cli_column column = find_joint(model, title, strlen(title));
  column = column.kind == COLUMN_UNKNOWN ? find_joint(model, title, length) : column;
  if (column.kind == COLUMN_UNKNOWN) {
    column.kind = is_among(title, length, files, COUNT(files))   ? COLUMN_FILE
                  : is_among(title, length, notes, COUNT(notes)) ? COLUMN_NOTE
                                                                 : COLUMN_UNKNOWN;
  }
  return column;
}
