find_package(PkgConfig REQUIRED)
pkg_check_modules(Check REQUIRED IMPORTED_TARGET check>=0.15)

add_library(run_tests STATIC check/run_tests.c)
target_include_directories(run_tests PUBLIC check)
target_link_libraries(run_tests PUBLIC PkgConfig::Check)

add_subdirectory(core)
add_subdirectory(brax)
add_subdirectory(visual)
add_subdirectory(engine)
add_subdirectory(fields)
add_subdirectory(bench)
add_subdirectory(install)
