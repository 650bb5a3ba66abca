#include "device/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/context.h"
#include "device/startup.h"
#include "status.h"

// A caller who tries one shader after another should not keep them all.
enum { MAX_PROGRAMS = 32 };

// kernels/program.cl with all that it includes; the build generates it.
extern const char mjcl_kernel_source[];

static void release(mjcl_program* program) {
  for (size_t i = 0; i < program->kernels.count; i++) {
    clReleaseKernel(program->kernels.items[i].kernel);
  }
  if (program->program) {
    clReleaseProgram(program->program);
  }
  free(program->kernels.items);
  free(program->defines);
  free(program->sources);
}

static char* join(const char* const texts[MJCL_PART_COUNT]) {
  size_t size = 1;
  for (int i = 0; i < MJCL_PART_COUNT; i++) {
    size += texts[i] ? strlen(texts[i]) + 1 : 0;
  }
  char* joined = calloc(size, 1);
  size_t at = 0;
  for (int i = 0; joined && i < MJCL_PART_COUNT; i++) {
    at += texts[i] ? (size_t)snprintf(joined + at, size - at, "%s\n", texts[i]) : 0;
  }
  return joined;
}

static mjcl_status fail_with_log(const mjcl_device* device, const mjcl_program* program,
                                 cl_int code, mjcl_error* error) {
  size_t size = 0;
  clGetProgramBuildInfo(program->program, device->choice.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = calloc(size + 1, 1);
  if (log) {
    clGetProgramBuildInfo(program->program, device->choice.id, CL_PROGRAM_BUILD_LOG, size, log,
                          NULL);
  }
  const mjcl_status status =
      code == CL_BUILD_PROGRAM_FAILURE && program->sources[0]
          ? MJCL_REFUSE("the OpenCL C source does not compile:\n%s", log ? log : "")
          : mjcl_fail(error, MJCL_ERROR_DEVICE,
                      "clBuildProgram failed on %s with OpenCL error %d:\n%s",
                      device->choice.info.name, code, log ? log : "");
  free(log);
  return status;
}

static mjcl_status build(mjcl_program* program, const mjcl_device* device, mjcl_error* error) {
  const char* texts[] = {program->defines, mjcl_kernel_source, program->sources};
  cl_int code;
  program->program = clCreateProgramWithSource(device->context, 3, texts, NULL, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateProgramWithSource", error));

  // No fast maths: every build must round alike, or the features in use would show in the bytes.
  // -w, because PoCL prints notes on wide vectors to stderr.
  char options[160];
  (void)snprintf(
      options, sizeof options,
      "-cl-std=CL1.2 -w -cl-denorms-are-zero -DMJCL_LANES=%u -DMJCL_SAMPLES=%u -DMJCL_FEATURES=%u",
      program->lanes, program->samples, program->features);
  code = clBuildProgram(program->program, 1, &device->choice.id, options, NULL, NULL);
  return code == CL_SUCCESS ? MJCL_OK : fail_with_log(device, program, code, error);
}

static bool is_same(const mjcl_program* a, const mjcl_program* b) {
  return a->features == b->features && a->samples == b->samples && a->lanes == b->lanes &&
         strcmp(a->defines, b->defines) == 0 && strcmp(a->sources, b->sources) == 0;
}

// Puts `program` last, in place of the one at `index`. So the first is the longest unused.
static mjcl_program* move_to_end(mjcl_programs* programs, size_t index, mjcl_program program) {
  memmove(programs->items + index, programs->items + index + 1,
          (programs->count - 1 - index) * sizeof program);
  programs->items[programs->count - 1] = program;
  return &programs->items[programs->count - 1];
}

static mjcl_program* find(mjcl_programs* programs, const mjcl_program* wanted) {
  for (size_t i = 0; i < programs->count; i++) {
    if (is_same(&programs->items[i], wanted)) {
      return move_to_end(programs, i, programs->items[i]);
    }
  }
  return NULL;
}

// Adds an entry for the build of `like`, with texts and a reference of its own. NULL: no memory.
static mjcl_program* add(mjcl_programs* programs, const mjcl_program* like) {
  mjcl_program added = *like;
  added.defines = strdup(like->defines);
  added.sources = strdup(like->sources);
  clRetainProgram(added.program);
  const bool is_whole = added.defines && added.sources;
  if (is_whole && programs->count == MAX_PROGRAMS) {
    release(&programs->items[0]);
    return move_to_end(programs, 0, added);
  }
  if (is_whole && MJCL_LIST_RESIZE(programs, programs->count + 1)) {
    return move_to_end(programs, programs->count - 1, added);
  }
  release(&added);
  return NULL;
}

// Sets wanted->program. No lock is held during a build, which may take seconds.
static mjcl_status borrow_or_build(mjcl_program* wanted, const mjcl_device* device,
                                   mjcl_error* error) {
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_context* shared = device->shared;
  pthread_mutex_lock(&shared->programs_lock);
  const mjcl_program* found = find(&shared->programs, wanted);
  if (found) {
    wanted->program = found->program;
    clRetainProgram(wanted->program);
  }
  pthread_mutex_unlock(&shared->programs_lock);
  if (wanted->program) {
    return MJCL_OK;
  }
  MJCL_TRY(build(wanted, device, error));
  pthread_mutex_lock(&shared->programs_lock);
  const bool is_kept = find(&shared->programs, wanted) || add(&shared->programs, wanted);
  pthread_mutex_unlock(&shared->programs_lock);
  return is_kept ? MJCL_OK : MJCL_NO_MEMORY("a program");
}

static mjcl_status get(mjcl_programs* programs, const mjcl_device* device, mjcl_program* wanted,
                       mjcl_program** program_out, mjcl_error* error) {
  *program_out = find(programs, wanted);
  if (!*program_out) {
    MJCL_TRY(borrow_or_build(wanted, device, error));
    *program_out = add(programs, wanted);
  }
  return *program_out ? MJCL_OK : MJCL_NO_MEMORY("a program");
}

mjcl_status mjcl_programs_get(mjcl_programs* programs, mjcl_device* device,
                              const mjcl_recipe* recipe, mjcl_program** program_out,
                              mjcl_error* error) {
  mjcl_program wanted = {.features = recipe->features,
                         .samples = recipe->samples,
                         .lanes = device->choice.info.lanes,
                         .defines = join(recipe->defines),
                         .sources = join(recipe->sources)};
  const mjcl_status status = wanted.defines && wanted.sources
                                 ? get(programs, device, &wanted, program_out, error)
                                 : MJCL_NO_MEMORY("a program");
  release(&wanted);
  return status;
}

void mjcl_programs_release(mjcl_programs* programs) {
  for (size_t i = 0; i < programs->count; i++) {
    release(&programs->items[i]);
  }
  free(programs->items);
}

mjcl_status mjcl_program_kernel(mjcl_program* program, const char* name, cl_kernel* kernel_out,
                                mjcl_error* error) {
  for (size_t i = 0; i < program->kernels.count; i++) {
    if (strcmp(program->kernels.items[i].name, name) == 0) {
      *kernel_out = program->kernels.items[i].kernel;
      return MJCL_OK;
    }
  }
  cl_int code;
  *kernel_out = clCreateKernel(program->program, name, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateKernel", error));
  mjcl_named_kernel* added = MJCL_LIST_ADD(&program->kernels);
  if (!added) {
    clReleaseKernel(*kernel_out);
    return MJCL_NO_MEMORY("a kernel");
  }
  *added = (mjcl_named_kernel){name, *kernel_out};
  return MJCL_OK;
}
