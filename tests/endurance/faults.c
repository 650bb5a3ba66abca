#include "faults.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <CL/cl.h>

// All these functions take at most ten integers or pointers, so one kind of stand-in serves.
typedef intptr_t word;
typedef word function(word, word, word, word, word, word, word, word, word, word);

typedef enum {
  GIVES_POINTER,   // NULL on failure
  GIVES_BLOCK,     // likewise, and must be freed
  MOVES_BLOCK,     // realloc
  FILLS_BLOCK,     // posix_memalign
  FREES_BLOCK,     // never fails
  GIVES_ERRNO,     // 0 on success
  GIVES_CODE,      // an OpenCL status
  ENDS_WORK,       // likewise, but does its work even so: nothing could be freed otherwise
  GIVES_MAPPING,   // the status goes to the last argument
  GIVES_OBJECT,    // likewise, and must be released
  GIVES_EVENT,     // through the last argument
  RETAINS_OBJECT,  // these two never fail
  RELEASES_OBJECT
} behaviour;

// clang-format off
#define IMPORTS(X) \
  X(malloc, GIVES_BLOCK, 1) X(calloc, GIVES_BLOCK, 2) X(strdup, GIVES_BLOCK, 1) \
  X(strndup, GIVES_BLOCK, 2) X(realloc, MOVES_BLOCK, 2) X(posix_memalign, FILLS_BLOCK, 3) \
  X(free, FREES_BLOCK, 1) X(open_memstream, GIVES_POINTER, 2) X(fmemopen, GIVES_POINTER, 3) \
  X(fopen, GIVES_POINTER, 2) X(fdopen, GIVES_POINTER, 2) X(pthread_create, GIVES_ERRNO, 4) \
  X(clGetPlatformIDs, GIVES_CODE, 3) X(clGetPlatformInfo, GIVES_CODE, 5) \
  X(clGetDeviceIDs, GIVES_CODE, 5) X(clGetDeviceInfo, GIVES_CODE, 5) \
  X(clGetEventInfo, GIVES_CODE, 5) X(clGetMemObjectInfo, GIVES_CODE, 5) \
  X(clBuildProgram, GIVES_CODE, 6) X(clGetProgramBuildInfo, GIVES_CODE, 6) \
  X(clSetKernelArg, GIVES_CODE, 4) X(clEnqueueNDRangeKernel, GIVES_EVENT, 9) \
  X(clEnqueueReadBuffer, GIVES_CODE, 9) X(clEnqueueWriteBuffer, GIVES_CODE, 9) \
  X(clEnqueueCopyBuffer, GIVES_CODE, 9) X(clEnqueueFillBuffer, GIVES_CODE, 9) \
  X(clEnqueueMapBuffer, GIVES_MAPPING, 10) X(clEnqueueUnmapMemObject, ENDS_WORK, 6) \
  X(clFinish, ENDS_WORK, 1) X(clCreateContext, GIVES_OBJECT, 6) \
  X(clCreateCommandQueue, GIVES_OBJECT, 4) X(clCreateBuffer, GIVES_OBJECT, 5) \
  X(clCreateProgramWithSource, GIVES_OBJECT, 5) X(clCreateKernel, GIVES_OBJECT, 3) \
  X(clRetainContext, RETAINS_OBJECT, 1) X(clRetainCommandQueue, RETAINS_OBJECT, 1) \
  X(clRetainProgram, RETAINS_OBJECT, 1) X(clReleaseContext, RELEASES_OBJECT, 1) \
  X(clReleaseCommandQueue, RELEASES_OBJECT, 1) X(clReleaseProgram, RELEASES_OBJECT, 1) \
  X(clReleaseKernel, RELEASES_OBJECT, 1) X(clReleaseMemObject, RELEASES_OBJECT, 1) \
  X(clReleaseEvent, RELEASES_OBJECT, 1)
// clang-format on

enum { STACK_SLOTS = 1 << 16, MOST_FRAMES = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_gpu;
static long doomed = -1, call_count;
static const char* failed_function;
static uint64_t stacks[STACK_SLOTS];
static void* blocks;
static holdings held;

// NOLINTBEGIN(performance-no-int-to-ptr): the arguments come as words

static bool is_turn_to_fail(const char* name) {
  void* frames[MOST_FRAMES];
  uint64_t hash = 1;
  for (int i = failed_function ? 0 : backtrace(frames, MOST_FRAMES); i-- > 0;) {
    hash = (hash ^ (uintptr_t)frames[i]) * 0x100000001b3;
  }
  size_t slot = (hash >> 20) % STACK_SLOTS, sightings = 0;
  for (; stacks[slot]; slot = (slot + 1) % STACK_SLOTS) {
    sightings += stacks[slot] == hash;
  }
  if (failed_function || sightings >= 2) {
    return false;
  }
  stacks[slot] = hash;
  failed_function = call_count++ == doomed ? name : NULL;
  return failed_function;
}

static int compare(const void* a, const void* b) { return (a > b) - (a < b); }

static void note_blocks(word freed, word made) {
  held.blocks -= freed && tdelete((void*)freed, &blocks, compare);
  held.blocks += made && tsearch((void*)made, &blocks, compare);
}

static word fail(behaviour kind, word last) {
  errno = ENOMEM;
  if (kind == GIVES_OBJECT || kind == GIVES_MAPPING) {
    *(cl_int*)last = CL_OUT_OF_HOST_MEMORY;
  }
  return kind == GIVES_CODE || kind == GIVES_EVENT    ? CL_OUT_OF_HOST_MEMORY
         : kind == GIVES_ERRNO || kind == FILLS_BLOCK ? ENOMEM
                                                      : 0;
}

static word stand_in(const char* name, function* real, behaviour kind, int count, const word* a) {
  pthread_mutex_lock(&lock);
  const bool fails = kind != FREES_BLOCK && kind < RETAINS_OBJECT && is_turn_to_fail(name);
  note_blocks(!fails && (kind == FREES_BLOCK || kind == MOVES_BLOCK) ? a[0] : 0, 0);
  pthread_mutex_unlock(&lock);
  if (fails && kind != ENDS_WORK) {
    return fail(kind, a[count - 1]);
  }
  const word result = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
  if (is_gpu && strcmp(name, "clGetDeviceInfo") == 0 && (cl_uint)a[1] == CL_DEVICE_TYPE) {
    *(cl_device_type*)a[3] = CL_DEVICE_TYPE_GPU;
  }
  pthread_mutex_lock(&lock);
  note_blocks(0, kind == GIVES_BLOCK || kind == MOVES_BLOCK ? result
                 : kind == FILLS_BLOCK                      ? *(word*)a[0]
                                                            : 0);
  held.opencl_references += (kind == GIVES_OBJECT && result) || kind == RETAINS_OBJECT ||
                            (kind == GIVES_EVENT && a[count - 1]);
  held.opencl_references -= kind == RELEASES_OBJECT;
  pthread_mutex_unlock(&lock);
  return fails ? CL_OUT_OF_HOST_MEMORY : result;
}

#define DEFINE(name, kind, count)                                                                 \
  static function* real_##name;                                                                   \
  static word fake_##name(word a, word b, word c, word d, word e, word f, word g, word h, word i, \
                          word j) {                                                               \
    return stand_in(#name, real_##name, kind, count, (word[]){a, b, c, d, e, f, g, h, i, j});     \
  }
IMPORTS(DEFINE)

// CLBlast lies outside libmjcl, so its one routine fails as a whole.
static int (*real_product)(int, int, int, size_t, size_t, size_t, float, void*, size_t, size_t,
                           void*, size_t, size_t, float, void*, size_t, size_t, void*, void*);

static int fake_product(int layout, int turn_a, int turn_b, size_t m, size_t n, size_t k,
                        float alpha, void* a, size_t a_at, size_t a_step, void* b, size_t b_at,
                        size_t b_step, float beta, void* c, size_t c_at, size_t c_step, void* queue,
                        void* event) {
  pthread_mutex_lock(&lock);
  const bool fails = is_turn_to_fail("CLBlastSgemm");
  pthread_mutex_unlock(&lock);
  return fails ? CL_OUT_OF_HOST_MEMORY
               : real_product(layout, turn_a, turn_b, m, n, k, alpha, a, a_at, a_step, b, b_at,
                              b_step, beta, c, c_at, c_step, queue, event);
}

static word dynamic_entry(const struct link_map* library, word tag) {
  const ElfW(Dyn)* entry = library->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
    entry++;
  }
  return (word)entry->d_un.d_ptr;
}

// Returns the function that was imported.
static void* redirect(const char* name, void* replacement) {
  struct link_map* library;
  Dl_info unused;
  dladdr1(dlsym(RTLD_DEFAULT, "mjcl_version"), &unused, (void**)&library, RTLD_DL_LINKMAP);
  const ElfW(Sym)* symbols = (void*)dynamic_entry(library, DT_SYMTAB);
  const char* names = (void*)dynamic_entry(library, DT_STRTAB);
  const word tables[2][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  for (int i = 0; i < 2; i++) {
    const word start = dynamic_entry(library, tables[i][0]);
    const ElfW(Rela)* end = (void*)(start + dynamic_entry(library, tables[i][1]));
    for (const ElfW(Rela)* import = (void*)start; import < end; import++) {
      if (strcmp(names + symbols[ELF64_R_SYM(import->r_info)].st_name, name) == 0) {
        const uintptr_t slot = library->l_addr + import->r_offset, page = (uintptr_t)getpagesize();
        mprotect((void*)(slot / page * page), page, PROT_READ | PROT_WRITE);
        *(void**)slot = replacement;
      }
    }
  }
  return dlsym(RTLD_DEFAULT, name);
}

// NOLINTEND(performance-no-int-to-ptr)

void faults_install(bool as_gpu) {
  is_gpu = as_gpu;
#define REDIRECT(name, kind, count) real_##name = redirect(#name, fake_##name);
  IMPORTS(REDIRECT)
  real_product = redirect("CLBlastSgemm", fake_product);
}

void faults_arm(long number) {
  doomed = number;
  call_count = 0;
  failed_function = NULL;
  memset(stacks, 0, sizeof stacks);
}

const char* faults_failed_function(void) { return failed_function; }

holdings faults_holdings(void) {
  holdings now = held;
  DIR* folder = opendir("/proc/self/fd");
  while (readdir(folder)) {
    now.files++;
  }
  closedir(folder);
  return now;
}
