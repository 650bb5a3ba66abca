#include "table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <csv.h>

#include "report.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MINUS_SIGN "\xE2\x88\x92"

typedef struct {
  cli_table* table;
  cli_row row;
  size_t line;
  char divider;
  bool lacks_memory;
} reader;

// With decimal commas most lines hold commas too, so the other two come first.
static char find_divider(const char* text) {
  static const char dividers[] = ";\t,";
  size_t lines[3] = {0}, data_lines = 0;
  for (size_t length; *text; text += length + strspn(text + length, "\r\n")) {
    length = strcspn(text, "\r\n");
    if (*text != '#' && strcspn(text, "0123456789") < length) {
      data_lines++;
      for (int i = 0; i < 3; i++) {
        lines[i] += memchr(text, dividers[i], length) != NULL;
      }
    }
  }
  for (int i = 0; i < 3; i++) {
    if (lines[i] > 0 && 2 * lines[i] >= data_lines) {
      return dividers[i];
    }
  }
  return data_lines > 0 ? ' ' : ',';
}

// Such as #N/A and #DIV/0!, which are no comments.
static bool is_spreadsheet_error(const char* text, size_t length) {
  return !memchr(text, ' ', length) &&
         (memchr(text, '/', length) || strchr("!?", text[length - 1]));
}

static void on_cell(void* content, size_t length, void* context) {
  reader* r = context;
  const char* text = content ? content : "";
  if (r->row.count == 0 && length > 0 && *text == '#' && !is_spreadsheet_error(text, length)) {
    r->row.is_comment = true;
    text++;
    length--;
  }
  for (; length > 0 && strchr(" \t", *text); text++) {
    length--;
  }
  while (length > 0 && strchr(" \t", text[length - 1])) {
    length--;
  }
  if (length == 0 && r->divider == ' ') {
    return;
  }
  char** cells = reallocarray(r->row.cells, r->row.count + 1, sizeof *cells);
  char* cell = cells ? strndup(text, length) : NULL;
  r->row.cells = cells ? cells : r->row.cells;
  r->lacks_memory |= !cell;
  if (cell) {
    r->row.cells[r->row.count++] = cell;
  }
}

static void free_row(cli_row* row) {
  while (row->count > 0) {
    free(row->cells[--row->count]);
  }
  free(row->cells);
}

static void on_row_end(int character, void* context) {
  (void)character;
  reader* r = context;
  while (r->row.count > 0 && !*r->row.cells[r->row.count - 1]) {
    free(r->row.cells[--r->row.count]);
  }
  r->row.line = r->line;
  cli_row* rows =
      r->row.count > 0 ? reallocarray(r->table->rows, r->table->count + 1, sizeof *rows) : NULL;
  if (rows) {
    r->table->rows = rows;
    rows[r->table->count++] = r->row;
  } else {
    r->lacks_memory |= r->row.count > 0;
    free_row(&r->row);
  }
  r->row = (cli_row){0};
}

// A line at a time, to know its number.
static bool split(const char* text, cli_table* table) {
  reader r = {.table = table, .divider = find_divider(text)};
  struct csv_parser parser;
  csv_init(&parser, 0);
  csv_set_delim(&parser, (unsigned char)r.divider);
  for (size_t length; *text; text += length) {
    length = strcspn(text, "\r\n");
    length += strncmp(text + length, "\r\n", 2) == 0 ? 2 : text[length] != '\0';
    r.line++;
    r.lacks_memory |= csv_parse(&parser, text, length, on_cell, on_row_end, &r) != length;
  }
  csv_fini(&parser, on_cell, on_row_end, &r);
  csv_free(&parser);
  free_row(&r.row);
  return !r.lacks_memory || report_error("no memory for the table");
}

bool table_read(const char* path, cli_table* table) {
  *table = (cli_table){0};
  FILE* file = fopen(path, "rb");
  char* text = NULL;
  size_t capacity = 0;
  const ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
  bool ok;
  if (size < 0) {
    ok = report_error("cannot read %s: %s", path,
                      file && feof(file) ? "it is empty" : strerror(errno));
  } else if (text[size - 1] == '\0') {
    ok = report_error("%s is not UTF-8 text; from a spreadsheet, save it as CSV UTF-8", path);
  } else {
    ok = split(text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0), table);
  }
  free(text);
  if (file) {
    fclose(file);
  }
  return ok;
}

void table_free(cli_table* table) {
  for (size_t i = 0; i < table->count; i++) {
    free_row(&table->rows[i]);
  }
  free(table->rows);
}

const char* table_cell(const cli_row* row, size_t column) {
  return column < row->count ? row->cells[column] : "";
}

bool table_number(const char* cell, double* number_out) {
  char text[64];
  const bool has_minus = strncmp(cell, MINUS_SIGN, 3) == 0;
  const int length =
      snprintf(text, sizeof text, "%s%s", has_minus ? "-" : "", has_minus ? cell + 3 : cell);
  if (length == 0 || length >= (int)sizeof text || text[strspn(text, "0123456789+-.,eE")]) {
    return false;
  }
  char *comma = strchr(text, ','), *rest;
  if (comma) {
    *comma = '.';
  }
  *number_out = strtod(text, &rest);
  return !*rest && isfinite(*number_out);
}
