cmake_minimum_required(VERSION 3.21)
project(mjcl VERSION 0.1.0 LANGUAGES C DESCRIPTION "A batch renderer for MuJoCo on OpenCL")

option(MJCL_PROGRAM "Build the mjcl program, if MuJoCo is found" ON)
option(MJCL_VIEWER "Build the viewer, if GLFW is found" ON)
option(MJCL_PYTHON "Build the Python package" OFF)
option(MJCL_TESTS "Build the tests" OFF)
option(MJCL_SANITIZE "Check the host code with ASan and UBSan" OFF)
option(MJCL_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Compiler)
include(Layout)
include(Library)

if(SKBUILD OR MJCL_PYTHON)
  add_subdirectory(adapters/python)
endif()

if(MJCL_VIEWER)
  add_subdirectory(viewer)
endif()

if(MJCL_TESTS)
  enable_testing()
endif()

# The library needs no MuJoCo. The engine plugin, the programs and the tests do.
if(MJCL_TESTS OR (SKBUILD AND MJCL_PROGRAM))
  find_package(MuJoCo 3.3.0 REQUIRED)
else()
  find_package(MuJoCo 3.3.0)
endif()

if(MuJoCo_FOUND)
  add_subdirectory(adapters/mujoco/engine)
endif()
if(MuJoCo_FOUND AND MJCL_PROGRAM)
  add_subdirectory(adapters/cli)
endif()
if(MuJoCo_FOUND AND NOT SKBUILD)
  add_subdirectory(examples)
endif()

if(MJCL_TESTS AND EXISTS "${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt")
  add_subdirectory(tests)
endif()
