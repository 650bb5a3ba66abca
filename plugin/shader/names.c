// Finds the functions that a shader's common text defines.
#include <string.h>

#include "shader/shading.h"

// Past a comment or a preprocessor line, if one starts at `at`.
static const char* past_aside(const char* at) {
  if (strncmp(at, "/*", 2) == 0) {
    const char* end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
  }
  if (*at == '#' || strncmp(at, "//", 2) == 0) {
    while (*at && (*at != '\n' || at[-1] == '\\')) {
      at++;
    }
  }
  return at;
}

const char* mjcl_next_function(const char* at, int* length_out) {
  int depth = 0;  // of all brackets
  while (*at) {
    const char* end = past_aside(at);
    const size_t length = strspn(at, MJCL_NAME_CHARACTERS);
    const bool is_called = length > 0 && at[length + strspn(at + length, " \t\r\n")] == '(';
    // A name with two underscores is the compiler's.
    if (is_called && depth == 0 && strncmp(at, "__", 2) != 0) {
      *length_out = (int)length;
      return at;
    }
    depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    at = end > at ? end : at + (length ? length : 1);
  }
  return NULL;
}
