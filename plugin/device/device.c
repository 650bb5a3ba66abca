#include "device/device.h"

#include <inttypes.h>

#include "device/context.h"
#include "device/interrupt.h"
#include "device/pocl.h"
#include "device/startup.h"
#include "status.h"

// On a CPU, what the kernels of one chunk hand on to each other should stay in the cache.
#define CPU_CHUNK_BYTES ((uint64_t)64 << 20)
#define MAX_CHUNK_BYTES ((uint64_t)1 << 30)

mjcl_status mjcl_device_check(cl_int code, const char* call, mjcl_error* error) {
  if (code == CL_SUCCESS) {
    return MJCL_OK;
  }
  const bool is_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
  return mjcl_fail(error, MJCL_ERROR_DEVICE, "%s failed with OpenCL error %d%s", call, code,
                   is_memory ? " (out of memory); a smaller chunk_bytes needs less" : "");
}

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

typedef struct {
  mjcl_device* device;
  const mjcl_device_desc* desc;
} opening;

static mjcl_status open_at_startup(void* context, mjcl_error* error) {
  const opening* open = context;
  mjcl_device* device = open->device;
  MJCL_TRY(mjcl_choose_device(open->desc, &device->choice, error));
  MJCL_TRY(mjcl_pocl_check_linker(&device->choice.info, error));
  MJCL_TRY(mjcl_context_join(&device->choice, &device->shared, error));
  device->context = device->shared->handle;
  cl_int code;
  device->queue = clCreateCommandQueue(device->context, device->choice.id, 0, &code);
  return mjcl_device_check(code, "clCreateCommandQueue", error);
}

mjcl_status mjcl_device_open(mjcl_device* device, const mjcl_device_desc* desc, mjcl_error* error) {
  MJCL_TRY(mjcl_startup_run(open_at_startup, &(opening){device, desc}, error));
  const mjcl_choice* choice = &device->choice;
  // A GPU's memory is mostly the learner's.
  const uint64_t usual =
      choice->info.kind == MJCL_DEVICE_CPU ? CPU_CHUNK_BYTES : choice->info.memory_bytes / 8;
  device->chunk_bytes = smaller(desc->chunk_bytes ? desc->chunk_bytes : usual,
                                smaller(choice->max_buffer_bytes, MAX_CHUNK_BYTES));
  return MJCL_OK;
}

void mjcl_device_close(mjcl_device* device) {
  if (device->queue) {
    clReleaseCommandQueue(device->queue);
  }
  mjcl_context_leave(device->shared);
}

mjcl_status mjcl_buffer_check_size(const mjcl_device* device, size_t size_bytes,
                                   mjcl_error* error) {
  if (size_bytes > device->choice.max_buffer_bytes) {
    return mjcl_fail(error, MJCL_ERROR_DEVICE,
                     "a buffer of %zu bytes is needed, and the largest that %s allows is %" PRIu64,
                     size_bytes, device->choice.info.name, device->choice.max_buffer_bytes);
  }
  return MJCL_OK;
}

static mjcl_status create_buffer(mjcl_device* device, mjcl_buffer* buffer, void* host,
                                 size_t size_bytes, mjcl_error* error) {
  mjcl_buffer_release(buffer);
  MJCL_TRY(mjcl_buffer_check_size(device, size_bytes, error));
  cl_int code;
  buffer->memory =
      clCreateBuffer(device->context, CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0),
                     size_bytes, host, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateBuffer", error));
  buffer->size_bytes = size_bytes;
  buffer->is_borrowed = host != NULL;
  return MJCL_OK;
}

mjcl_status mjcl_buffer_reserve(mjcl_device* device, mjcl_buffer* buffer, size_t size_bytes,
                                mjcl_error* error) {
  return size_bytes <= buffer->size_bytes ? MJCL_OK
                                          : create_buffer(device, buffer, NULL, size_bytes, error);
}

void mjcl_buffer_release(mjcl_buffer* buffer) {
  if (buffer->memory) {
    clReleaseMemObject(buffer->memory);
  }
  *buffer = (mjcl_buffer){0};
}

mjcl_status mjcl_buffer_write(mjcl_device* device, const mjcl_buffer* buffer, size_t at_bytes,
                              const void* host, size_t size_bytes, mjcl_error* error) {
  return mjcl_device_check(clEnqueueWriteBuffer(device->queue, buffer->memory, CL_FALSE, at_bytes,
                                                size_bytes, host, 0, NULL, NULL),
                           "clEnqueueWriteBuffer", error);
}

mjcl_status mjcl_buffer_read(mjcl_device* device, const mjcl_buffer* buffer, void* host,
                             size_t size_bytes, mjcl_error* error) {
  return mjcl_device_check(clEnqueueReadBuffer(device->queue, buffer->memory, CL_FALSE, 0,
                                               size_bytes, host, 0, NULL, NULL),
                           "clEnqueueReadBuffer", error);
}

mjcl_status mjcl_buffer_for_output(mjcl_device* device, mjcl_buffer* buffer, void* host,
                                   size_t size_bytes, mjcl_error* error) {
  if (mjcl_device_writes_host(device)) {
    return create_buffer(device, buffer, host, size_bytes, error);
  }
  return mjcl_buffer_reserve(device, buffer, size_bytes, error);
}

void mjcl_buffer_return(mjcl_buffer* buffer) {
  if (buffer->is_borrowed) {
    mjcl_buffer_release(buffer);
  }
}

mjcl_status mjcl_device_launch(mjcl_device* device, cl_kernel kernel, const cl_mem* arguments,
                               uint32_t argument_count, mjcl_grid grid, mjcl_error* error) {
  if (device->launch_count == MJCL_MAX_LAUNCHES) {
    MJCL_TRY(mjcl_device_finish(device, MJCL_OK, error));
  }
  MJCL_TRY(mjcl_interrupt_check(error));
  for (uint32_t i = 0; i < argument_count; i++) {
    MJCL_TRY(mjcl_device_check(clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]),
                               "clSetKernelArg", error));
  }
  for (int axis = 0; axis < 3; axis++) {
    grid.size[axis] =
        (grid.size[axis] + grid.group[axis] - 1) / grid.group[axis] * grid.group[axis];
  }
  MJCL_TRY(mjcl_device_check(
      clEnqueueNDRangeKernel(device->queue, kernel, 3, NULL, grid.size, grid.group, 0, NULL,
                             &device->launches[device->launch_count]),
      "clEnqueueNDRangeKernel", error));
  device->launch_count++;
  return MJCL_OK;
}

// Some drivers report a kernel that never ran only through its event.
static mjcl_status check_launch(const mjcl_device* device, cl_event launch, mjcl_error* error) {
  cl_int state = CL_COMPLETE;
  MJCL_TRY(mjcl_device_check(
      clGetEventInfo(launch, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL),
      "clGetEventInfo", error));
  if (state < 0 && mjcl_is_pocl(&device->choice.info)) {
    return mjcl_fail(error, MJCL_ERROR_DEVICE,
                     "a kernel failed with OpenCL error %d; " MJCL_LINKER_REMEDY, state);
  }
  return state < 0 ? mjcl_device_check(state, "a kernel", error) : MJCL_OK;
}

mjcl_status mjcl_device_finish(mjcl_device* device, mjcl_status so_far, mjcl_error* error) {
  const cl_int code = clFinish(device->queue);
  mjcl_status status = so_far != MJCL_OK ? so_far : mjcl_device_check(code, "clFinish", error);
  for (uint32_t i = 0; i < device->launch_count; i++) {
    status = status == MJCL_OK ? check_launch(device, device->launches[i], error) : status;
    clReleaseEvent(device->launches[i]);
  }
  device->launch_count = 0;
  return status;
}
