cmake_minimum_required(VERSION 3.21)
project(mjcl VERSION 0.1.0 LANGUAGES C DESCRIPTION "A batch renderer for MuJoCo on OpenCL")

option(MJCL_PYTHON "Build the Python package" OFF)
option(MJCL_TESTS "Build the tests" OFF)
option(MJCL_SANITIZE "Check the host code with ASan and UBSan" OFF)
option(MJCL_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(Compiler)
include(Library)

if(SKBUILD OR MJCL_PYTHON)
  add_subdirectory(adapters/python)
endif()

if(MJCL_TESTS)
  enable_testing()
endif()

# The library needs no MuJoCo. The programs do.
find_package(MuJoCo 3.3.0)

if(MJCL_TESTS AND EXISTS "${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt")
  add_subdirectory(tests)
endif()
