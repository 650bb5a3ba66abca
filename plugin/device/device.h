// An open OpenCL device: its queue, its buffers and its launches.
#ifndef MJCL_DEVICE_DEVICE_H_
#define MJCL_DEVICE_DEVICE_H_

#include "device/choice.h"

enum { MJCL_MAX_LAUNCHES = 16 };

typedef struct mjcl_device {
  mjcl_choice choice;
  uint64_t chunk_bytes;
  struct mjcl_context* shared;
  cl_context context;  // that of `shared`
  cl_command_queue queue;
  cl_event launches[MJCL_MAX_LAUNCHES];  // since the last mjcl_device_finish
  uint32_t launch_count;
  uint32_t rank;  // among those of its renderer
  struct mjcl_device* next;
} mjcl_device;

// After a failure, too, the device must be closed.
mjcl_status mjcl_device_open(mjcl_device* device, const mjcl_device_desc* desc, mjcl_error* error);
void mjcl_device_close(mjcl_device* device);

// Whether kernels write straight into the caller's memory. One lane is the shape of a GPU, so on a
// CPU it takes a GPU's way too, and tests cover that.
static inline bool mjcl_device_writes_host(const mjcl_device* device) {
  return device->choice.info.kind == MJCL_DEVICE_CPU && device->choice.info.lanes > 1;
}

// Turns the result of the OpenCL function `call` into a status.
mjcl_status mjcl_device_check(cl_int code, const char* call, mjcl_error* error);

typedef struct mjcl_buffer {
  cl_mem memory;
  size_t size_bytes;
  bool is_borrowed;  // it is the caller's own memory
} mjcl_buffer;

mjcl_status mjcl_buffer_check_size(const mjcl_device* device, size_t size_bytes, mjcl_error* error);

// Makes it at least this large. Growing loses its contents.
mjcl_status mjcl_buffer_reserve(mjcl_device* device, mjcl_buffer* buffer, size_t size_bytes,
                                mjcl_error* error);
void mjcl_buffer_release(mjcl_buffer* buffer);

// These two only enqueue: `host` must stay until mjcl_device_finish.
mjcl_status mjcl_buffer_write(mjcl_device* device, const mjcl_buffer* buffer, size_t at_bytes,
                              const void* host, size_t size_bytes, mjcl_error* error);
mjcl_status mjcl_buffer_read(mjcl_device* device, const mjcl_buffer* buffer, void* host,
                             size_t size_bytes, mjcl_error* error);

// Readies a buffer whose contents will be read into `host`. Where the device can, the buffer is
// that very memory and nothing is copied; mjcl_buffer_return ends that.
mjcl_status mjcl_buffer_for_output(mjcl_device* device, mjcl_buffer* buffer, void* host,
                                   size_t size_bytes, mjcl_error* error);
void mjcl_buffer_return(mjcl_buffer* buffer);

typedef struct mjcl_grid {
  size_t size[3];  // rounded up to whole groups at the launch
  size_t group[3];
} mjcl_grid;

// Every argument of every kernel is a buffer, which may be NULL.
mjcl_status mjcl_device_launch(mjcl_device* device, cl_kernel kernel, const cl_mem* arguments,
                               uint32_t argument_count, mjcl_grid grid, mjcl_error* error);

// Waits for all that was enqueued, also after a failure. Returns `so_far` if that is one.
mjcl_status mjcl_device_finish(mjcl_device* device, mjcl_status so_far, mjcl_error* error);

#endif  // MJCL_DEVICE_DEVICE_H_
