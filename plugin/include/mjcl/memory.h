// Memory that suits frames better than malloc's, and the OpenCL objects for using them in place.
#ifndef MJCL_MEMORY_H_
#define MJCL_MEMORY_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mjcl_memory_kind {
  // Aligned to 64 bytes. For a GPU it is pinned, while less than an eighth of the GPU's memory is.
  MJCL_MEMORY_HOST,
  MJCL_MEMORY_DEVICE,  // for mjcl_device_frames
} mjcl_memory_kind;

// It may outlive its renderer, and be released on any thread.
typedef struct mjcl_memory {
  void* host;    // NULL for MJCL_MEMORY_DEVICE
  void* buffer;  // its cl_mem, if it is pinned or on the device
  size_t size_bytes;
} mjcl_memory;

// The renderer hands released memory out again, so a new block for each step costs nothing.
MJCL_API mjcl_status mjcl_memory_create(mjcl_renderer* renderer, mjcl_memory_kind kind,
                                        size_t size_bytes, mjcl_memory** memory_out,
                                        mjcl_error* error);
MJCL_API void mjcl_memory_release(mjcl_memory* memory);

// Copies all of an MJCL_MEMORY_DEVICE block to `host`.
MJCL_API mjcl_status mjcl_memory_read(const mjcl_memory* memory, void* host, mjcl_error* error);

// Of the renderer's first device. They are the renderer's: retain what you keep.
typedef struct mjcl_opencl {
  void* device;   // cl_device_id
  void* context;  // cl_context
  void* queue;    // cl_command_queue
} mjcl_opencl;

MJCL_API mjcl_opencl mjcl_renderer_opencl(const mjcl_renderer* renderer);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MEMORY_H_
