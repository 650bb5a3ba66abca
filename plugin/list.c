#include "list.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool mjcl_list_resize(void* items_pointer, size_t* count, size_t* capacity, size_t new_count,
                      size_t item_bytes) {
  char* items;
  memcpy(&items, items_pointer, sizeof items);
  if (new_count > *capacity) {
    const size_t wanted = new_count > 2 * *capacity ? new_count : 2 * *capacity;
    items = wanted <= SIZE_MAX / item_bytes ? realloc(items, wanted * item_bytes) : NULL;
    if (!items) {
      return false;
    }
    memcpy(items_pointer, &items, sizeof items);
    *capacity = wanted;
  }
  if (new_count > *count) {
    memset(items + *count * item_bytes, 0, (new_count - *count) * item_bytes);
  }
  *count = new_count;
  return true;
}
