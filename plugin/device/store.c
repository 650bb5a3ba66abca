#include "device/store.h"

#include <pthread.h>
#include <stdlib.h>

#include "device/startup.h"
#include "status.h"

enum {
  ALIGNMENT = 64,  // JAX copies what has less
  MAX_SPARE_TWINS = 2,
  MAX_SPARES = 16,
};

typedef struct block {
  mjcl_memory memory;  // first, so that one pointer is both
  mjcl_block_store* store;
  struct block* next_spare;
} block;

struct mjcl_block_store {
  pthread_mutex_t lock;
  cl_context context;
  cl_command_queue queue;
  size_t pinnable_bytes;  // that are left
  size_t users;           // the renderer, and each block that is out
  bool is_open;
  block* spares;
};

static bool is_forked(void) { return mjcl_startup_check_process(NULL) != MJCL_OK; }

mjcl_status mjcl_store_open(const mjcl_device* device, mjcl_block_store** store_out,
                            mjcl_error* error) {
  mjcl_block_store* store = malloc(sizeof *store);
  if (!store) {
    return MJCL_NO_MEMORY("a renderer");
  }
  *store = (mjcl_block_store){
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .context = device->context,
      .queue = device->queue,
      .pinnable_bytes = mjcl_device_writes_host(device) ? 0 : device->choice.info.memory_bytes / 8,
      .users = 1,
      .is_open = true};
  clRetainContext(store->context);
  clRetainCommandQueue(store->queue);
  *store_out = store;
  return MJCL_OK;
}

// Hold the lock for this and the next four.
static void free_block(block* b) {
  const mjcl_memory* memory = &b->memory;
  if (memory->buffer && memory->host) {
    clEnqueueUnmapMemObject(b->store->queue, memory->buffer, memory->host, 0, NULL, NULL);
    b->store->pinnable_bytes += memory->size_bytes;
  }
  if (memory->buffer) {
    clReleaseMemObject(memory->buffer);
  } else {
    free(memory->host);
  }
  free(b);
}

static void free_spares(mjcl_block_store* store) {
  while (store->spares) {
    block* b = store->spares;
    store->spares = b->next_spare;
    free_block(b);
  }
}

// Unlocks, too.
static void leave(mjcl_block_store* store) {
  const bool is_last = --store->users == 0;
  pthread_mutex_unlock(&store->lock);
  if (is_last) {
    clFinish(store->queue);
    clReleaseCommandQueue(store->queue);
    clReleaseContext(store->context);
    free(store);
  }
}

static mjcl_status fill(block* b, mjcl_memory_kind kind, mjcl_error* error) {
  mjcl_block_store* store = b->store;
  mjcl_memory* memory = &b->memory;
  const size_t size_bytes = memory->size_bytes;
  if (kind == MJCL_MEMORY_HOST && size_bytes > store->pinnable_bytes) {
    return posix_memalign(&memory->host, ALIGNMENT, size_bytes) == 0 ? MJCL_OK
                                                                     : MJCL_NO_MEMORY("the frames");
  }
  cl_int code;
  const cl_mem_flags pinning = kind == MJCL_MEMORY_HOST ? CL_MEM_ALLOC_HOST_PTR : 0;
  memory->buffer =
      clCreateBuffer(store->context, CL_MEM_READ_WRITE | pinning, size_bytes, NULL, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateBuffer", error));
  if (pinning) {
    memory->host =
        clEnqueueMapBuffer(store->queue, memory->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           size_bytes, 0, NULL, NULL, &code);
    MJCL_TRY(mjcl_device_check(code, "clEnqueueMapBuffer", error));
    store->pinnable_bytes -= size_bytes;
  }
  return MJCL_OK;
}

static mjcl_status find_block(mjcl_block_store* store, mjcl_memory_kind kind, size_t size_bytes,
                              block** block_out, mjcl_error* error) {
  for (block** link = &store->spares; *link; link = &(*link)->next_spare) {
    const mjcl_memory* spare = &(*link)->memory;
    if (spare->size_bytes == size_bytes && (kind == MJCL_MEMORY_HOST) == (spare->host != NULL)) {
      *block_out = *link;
      *link = (*link)->next_spare;
      return MJCL_OK;
    }
  }
  // The sizes have changed, so the spares would only hold memory.
  free_spares(store);
  block* b = malloc(sizeof *b);
  if (!b) {
    return MJCL_NO_MEMORY("the frames");
  }
  *b = (block){.memory.size_bytes = size_bytes, .store = store};
  const mjcl_status status = fill(b, kind, error);
  if (status != MJCL_OK) {
    free_block(b);
    return status;
  }
  *block_out = b;
  return MJCL_OK;
}

mjcl_status mjcl_store_take(mjcl_block_store* store, mjcl_memory_kind kind, size_t size_bytes,
                            mjcl_memory** memory_out, mjcl_error* error) {
  MJCL_TRY(mjcl_startup_check_process(error));
  block* b = NULL;
  pthread_mutex_lock(&store->lock);
  const mjcl_status status = find_block(store, kind, size_bytes, &b, error);
  store->users += status == MJCL_OK;
  pthread_mutex_unlock(&store->lock);
  *memory_out = (mjcl_memory*)b;
  return status;
}

void mjcl_memory_release(mjcl_memory* memory) {
  // In a forked child the lock may be held for ever, and the driver's objects are the parent's.
  if (!memory || is_forked()) {
    return;
  }
  block* b = (block*)memory;
  mjcl_block_store* store = b->store;
  pthread_mutex_lock(&store->lock);
  size_t spares = 0, twins = 0;
  for (const block* spare = store->spares; spare; spare = spare->next_spare) {
    spares++;
    twins += spare->memory.size_bytes == memory->size_bytes;
  }
  if (store->is_open && spares < MAX_SPARES && twins < MAX_SPARE_TWINS) {
    b->next_spare = store->spares;
    store->spares = b;
  } else {
    free_block(b);
  }
  leave(store);
}

void mjcl_store_close(mjcl_block_store* store) {
  if (store && !is_forked()) {
    pthread_mutex_lock(&store->lock);
    store->is_open = false;
    free_spares(store);
    leave(store);
  }
}

mjcl_status mjcl_memory_read(const mjcl_memory* memory, void* host, mjcl_error* error) {
  MJCL_REQUIRE(memory && !memory->host && host,
               "the memory must be of the kind MJCL_MEMORY_DEVICE, and host must not be NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  return mjcl_device_check(clEnqueueReadBuffer(((const block*)memory)->store->queue, memory->buffer,
                                               CL_TRUE, 0, memory->size_bytes, host, 0, NULL, NULL),
                           "clEnqueueReadBuffer", error);
}
