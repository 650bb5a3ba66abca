// Loads the mjcl program, which is built as a library, and runs it. A program that linked OpenCL
// itself could not say a word on a machine without the loader.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  void* program = dlopen("libmjcl_program.so", RTLD_NOW | RTLD_GLOBAL);
  int (*run)(int, char**) = program ? (int (*)(int, char**))dlsym(program, "main") : NULL;
  if (run) {
    return run(argc, argv);
  }
  const char* cause = dlerror();
  fprintf(
      stderr, "mjcl: error: %s. %s\n", cause,
      strstr(cause, "libOpenCL")
          ? "Install the OpenCL loader (apt install ocl-icd-libopencl1, or conda install ocl-icd)"
          : "Install that library, or mjcl again");
  return EXIT_FAILURE;
}
