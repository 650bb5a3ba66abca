// An array that grows. Zeroed, it is empty.
#ifndef MJCL_LIST_H_
#define MJCL_LIST_H_

#include <stdbool.h>
#include <stddef.h>

#define MJCL_LIST(type) \
  struct {              \
    type* items;        \
    size_t count;       \
    size_t capacity;    \
  }

// False if there is no memory, and the list is then as it was. Items past the old count are zeroed.
#define MJCL_LIST_RESIZE(list, new_count)                                        \
  mjcl_list_resize(&(list)->items, &(list)->count, &(list)->capacity, new_count, \
                   sizeof *(list)->items)

// A new, zeroed last item, or NULL.
#define MJCL_LIST_ADD(list) \
  (MJCL_LIST_RESIZE(list, (list)->count + 1) ? &(list)->items[(list)->count - 1] : NULL)

bool mjcl_list_resize(void* items_pointer, size_t* count, size_t* capacity, size_t new_count,
                      size_t item_bytes);

#endif  // MJCL_LIST_H_
