# run.sh runs all of these; only a short one is among the usual tests.

add_library(workloads OBJECT workloads.c)
target_include_directories(workloads PRIVATE "${PROJECT_SOURCE_DIR}/plugin")
target_link_libraries(workloads PUBLIC mjcl MuJoCo::MuJoCo run_tests Threads::Threads m)

add_executable(test_faults test_faults.c faults.c)
target_compile_definitions(test_faults PRIVATE _GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(test_faults PRIVATE workloads ${CMAKE_DL_LIBS})
add_test(NAME faults.plain COMMAND test_faults 16 plain)

add_executable(test_threads test_threads.c)
target_link_libraries(test_threads PRIVATE workloads)

# Only clang has libFuzzer. Elsewhere the file is just compiled, which keeps it current.
add_library(fuzz_targets OBJECT fuzz.c)
target_include_directories(fuzz_targets PRIVATE "${PROJECT_SOURCE_DIR}/plugin"
                                                "${PROJECT_SOURCE_DIR}/adapters/cli")
target_compile_definitions(fuzz_targets PUBLIC _GNU_SOURCE)
target_link_libraries(fuzz_targets PUBLIC mjcl MuJoCo::MuJoCo)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  set(parsers columns.c joints.c options.c report.c table.c)
  list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/adapters/cli/")
  add_executable(fuzz ${parsers})
  target_link_libraries(fuzz PRIVATE fuzz_targets ${csv_library} Threads::Threads m)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  # With these sanitizers, clang 14 takes minutes and gigabytes over <mjcl/mujoco.h>.
  target_compile_options(workloads PRIVATE -fno-sanitize=all)
endif()
