#include "joints.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "columns.h"
#include "report.h"

typedef struct {
  const char* path;
  const mjModel* model;
  double angle_unit;
  const cli_row* header;  // NULL: the columns are qpos
  cli_column* columns;
  size_t column_count;
} reader;

typedef struct {
  char text[1024];
} name_list;

static void list_name(name_list* list, const char* name) {
  const size_t used = strlen(list->text);
  snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}

static size_t number_count(const cli_row* row) {
  size_t count = 0;
  double number;
  for (size_t i = 0; i < row->count; i++) {
    count += table_number(row->cells[i], &number);
  }
  return count;
}

// The row that names the most joints. Joints may be called 1, 2, 3, so a row of numbers can be the
// header, but only as the first row, and if it names nothing else.
static const cli_row* find_header(const mjModel* model, const cli_table* table) {
  const cli_row* header = NULL;
  size_t most = 0;
  for (const cli_row* row = table->rows; row < table->rows + table->count; row++) {
    size_t named = 0;
    for (size_t i = 0; i < row->count; i++) {
      const cli_column_kind kind = column_of(model, row->cells[i]).kind;
      named += kind == COLUMN_JOINT || kind == COLUMN_AMBIGUOUS;
    }
    const size_t numbers = number_count(row);
    if (named > most && (numbers == 0 || (row == table->rows && named >= numbers))) {
      header = row;
      most = named;
    } else if (!row->is_comment && header && numbers > 0) {
      break;
    }
  }
  return header;
}

// The joints that have no column.
static name_list absent_joints(const reader* r) {
  name_list absent = {""};
  for (int joint = 0; joint < r->model->njnt; joint++) {
    int count = 0;
    for (size_t i = 0; i < r->column_count; i++) {
      count += r->columns[i].kind == COLUMN_JOINT && r->columns[i].joint == joint;
    }
    const char* name = mj_id2name(r->model, mjOBJ_JOINT, joint);
    if (count < column_count_of(r->model, joint)) {
      list_name(&absent, name ? name : "one without a name");
    }
  }
  return absent;
}

static bool check_column(const reader* r, size_t index) {
  const cli_column* column = &r->columns[index];
  const char* title = r->header->cells[index];
  if (column->kind == COLUMN_AMBIGUOUS) {
    return report_error("%s: the column '%s' fits several joints; spell it as the model does",
                        r->path, title);
  }
  if (column->unit < 0) {
    return report_error(
        "%s: the column '%s' has a unit that does not fit; a hinge takes rad or deg, "
        "and a slide m, cm or mm",
        r->path, title);
  }
  for (size_t i = 0; i < index && column->kind == COLUMN_JOINT; i++) {
    if (r->columns[i].kind == COLUMN_JOINT && r->columns[i].address == column->address) {
      return report_error("%s: the columns '%s' and '%s' are for one joint; remove one", r->path,
                          r->header->cells[i], title);
    }
  }
  return true;
}

static bool read_header(reader* r) {
  name_list unknown = {""};
  for (; r->column_count < r->header->count; r->column_count++) {
    const char* title = r->header->cells[r->column_count];
    r->columns[r->column_count] = column_of(r->model, title);
    if (!check_column(r, r->column_count)) {
      return false;
    }
    if (r->columns[r->column_count].kind == COLUMN_UNKNOWN) {
      list_name(&unknown, title);
    }
  }
  const name_list absent = absent_joints(r);
  // Both at once is how a misspelt name looks.
  if (*unknown.text && *absent.text) {
    return report_error(
        "%s has columns that name no joint (%s), and none for some joints (%s); "
        "rename or remove those columns",
        r->path, unknown.text, absent.text);
  }
  if (*unknown.text) {
    report_warning("%s: these columns name no joint and are not used: %s", r->path, unknown.text);
  }
  if (*absent.text) {
    report_warning("%s: these joints have no column and stay as in the model: %s", r->path,
                   absent.text);
  }
  return true;
}

static bool take_qpos_order(reader* r, const cli_table* table) {
  for (const cli_row* row = table->rows; row < table->rows + table->count; row++) {
    if (!row->is_comment &&
        (number_count(row) < row->count || row->count != (size_t)r->model->nq)) {
      return report_error(
          "%s has no header that names the model's joints (%s). Without one, each "
          "row must be the %d numbers of qpos, and line %zu is not",
          r->path, absent_joints(r).text, (int)r->model->nq, row->line);
    }
  }
  for (int joint = 0; joint < r->model->njnt; joint++) {
    for (int part = 0; part < column_count_of(r->model, joint); part++, r->column_count++) {
      r->columns[r->column_count] = (cli_column){COLUMN_JOINT, joint, (int)r->column_count, 0};
    }
  }
  return true;
}

static bool read_position(const reader* r, const cli_row* row, size_t index, double* qpos) {
  const cli_column* column = &r->columns[index];
  const char* cell = table_cell(row, index);
  double value;
  if (!table_number(cell, &value)) {
    return report_error("%s, line %zu: %s is '%s'; it must be a number", r->path, row->line,
                        r->header ? r->header->cells[index] : "a cell", cell);
  }
  const bool is_hinge = r->model->jnt_type[column->joint] == mjJNT_HINGE;
  const double unit = column->unit > 0 ? column->unit : is_hinge ? r->angle_unit : 1;
  const double* range = r->model->jnt_range + 2 * (size_t)column->joint;
  if (unit == 0 && fabs(value) > 2.1 * mjPI && (value < range[0] || value > range[1])) {
    return report_error(
        "%s, line %zu: %s is more than a turn if it is in radians; give --angles deg "
        "or --angles rad",
        r->path, row->line, cell);
  }
  qpos[column->address] = value * (unit > 0 ? unit : 1);
  return true;
}

static bool repeats_header(const reader* r, const cli_row* row) {
  bool does = r->header && row->count == r->header->count && number_count(row) == 0;
  for (size_t i = 0; does && i < row->count; i++) {
    does = strcmp(row->cells[i], r->header->cells[i]) == 0;
  }
  return does;
}

static bool read_row(const reader* r, const cli_row* row, cli_joints* joints) {
  if (r->header && row < r->header) {
    return number_count(row) < row->count || row->count < r->header->count ||
           report_error("%s, line %zu: numbers stand above the header, which is on line %zu",
                        r->path, row->line, r->header->line);
  }
  if (row->count > r->column_count) {
    return report_error(
        "%s, line %zu has %zu cells, and the header has %zu; with decimal commas, "
        "divide the cells by semicolons",
        r->path, row->line, row->count, r->column_count);
  }
  double* qpos = joints->qpos + joints->count * (size_t)r->model->nq;
  mju_copy(qpos, r->model->qpos0, (int)r->model->nq);
  for (size_t i = 0; i < r->column_count; i++) {
    if (r->columns[i].kind == COLUMN_JOINT && !read_position(r, row, i, qpos)) {
      return false;
    }
    if (r->columns[i].kind == COLUMN_FILE && !joints->files[joints->count]) {
      joints->files[joints->count] = table_cell(row, i);
    }
  }
  joints->count++;
  return true;
}

static bool read_rows(reader* r, cli_joints* joints) {
  const cli_table* table = &joints->table;
  if (!(r->header ? read_header(r) : take_qpos_order(r, table))) {
    return false;
  }
  for (const cli_row* row = table->rows; row < table->rows + table->count; row++) {
    if (row != r->header && !row->is_comment && !repeats_header(r, row) &&
        !read_row(r, row, joints)) {
      return false;
    }
  }
  return joints->count > 0 || report_error("%s has no rows of joint positions", r->path);
}

bool joints_read(const char* path, const mjModel* model, double angle_unit, cli_joints* joints) {
  *joints = (cli_joints){0};
  if (!table_read(path, &joints->table)) {
    return false;
  }
  if (joints->table.count == 0) {
    return report_error("%s has no rows of joint positions", path);
  }
  reader r = {path, model, angle_unit, .header = find_header(model, &joints->table)};
  r.columns = calloc(r.header ? r.header->count : (size_t)model->nq + 1, sizeof *r.columns);
  joints->qpos = calloc(joints->table.count, ((size_t)model->nq + 1) * sizeof *joints->qpos);
  joints->files = calloc(joints->table.count, sizeof *joints->files);
  const bool ok = r.columns && joints->qpos && joints->files
                      ? read_rows(&r, joints)
                      : report_error("no memory for %s", path);
  free(r.columns);
  return ok;
}

void joints_free(cli_joints* joints) {
  table_free(&joints->table);
  free(joints->qpos);
  free(joints->files);
}
