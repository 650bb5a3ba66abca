// What the columns of a table of joint positions mean.
#ifndef MJCL_CLI_COLUMNS_H_
#define MJCL_CLI_COLUMNS_H_

#include <mujoco/mujoco.h>

#include "table.h"

#define CLI_DEGREE (mjPI / 180)

typedef enum cli_column_kind {
  COLUMN_UNKNOWN,
  COLUMN_JOINT,
  COLUMN_AMBIGUOUS,  // it fits several joints
  COLUMN_FILE,       // names the view's pictures
  COLUMN_NOTE,       // a time, a row number, or one without a title
} cli_column_kind;

typedef struct cli_column {
  cli_column_kind kind;
  int joint;
  int address;  // in qpos
  // In radians or metres. 0 if the title names no unit; negative if it is none for this joint.
  double unit;
} cli_column;

// Case, spaces and punctuation count only where they tell two joints apart. A unit may follow in
// brackets. The numbers of a ball or free joint are NAME_0, NAME_1 and so on.
cli_column column_of(const mjModel* model, const char* title);

// How many numbers of qpos a joint has.
int column_count_of(const mjModel* model, int joint);

#endif  // MJCL_CLI_COLUMNS_H_
