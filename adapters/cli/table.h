// A table as a spreadsheet or a script saves it, cut into cells.
#ifndef MJCL_CLI_TABLE_H_
#define MJCL_CLI_TABLE_H_

#include <stdbool.h>
#include <stddef.h>

// It has no empty cells at its end, and is not empty itself.
typedef struct cli_row {
  char** cells;  // without the spaces round them
  size_t count;
  size_t line;
  bool is_comment;  // it began with a #, which is cut off
} cli_row;

typedef struct cli_table {
  cli_row* rows;
  size_t count;
} cli_table;

// Commas, semicolons, tabs or spaces divide the cells. It reports its own failure. Call table_free
// afterwards, whether this fails or not.
bool table_read(const char* path, cli_table* table);
void table_free(cli_table* table);

// "" past the end of the row.
const char* table_cell(const cli_row* row, size_t column);
// Takes a finite number with a decimal point or a decimal comma.
bool table_number(const char* cell, double* number_out);

#endif  // MJCL_CLI_TABLE_H_
