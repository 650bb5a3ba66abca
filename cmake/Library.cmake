# libmjcl: the core, the MuJoCo adapter and the kernels' source. It does not link MuJoCo.

find_package(OpenCL 1.2 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(clblast IMPORTED_TARGET clblast>=1.5)
pkg_check_modules(stb IMPORTED_TARGET stb)
pkg_check_modules(camera_files REQUIRED IMPORTED_TARGET yaml-0.1 expat)
find_library(tinyexr_LIBRARY tinyexr)
if(NOT clblast_FOUND OR NOT stb_FOUND OR NOT tinyexr_LIBRARY)
  message(FATAL_ERROR "mjcl needs CLBlast, stb and TinyEXR (on Debian or Ubuntu: libclblast-dev, "
                      "libstb-dev and libtinyexr-dev).")
endif()

file(GLOB mjcl_sources CONFIGURE_DEPENDS plugin/*.c plugin/*/*.c adapters/mujoco/*.c
     adapters/mujoco/*/*.c adapters/brax/*.c)
# The engine plugin is a library of its own.
list(FILTER mjcl_sources EXCLUDE REGEX "/adapters/mujoco/engine/[^/]+$")
file(GLOB_RECURSE mjcl_kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*.h)

set(mjcl_embedded "${PROJECT_BINARY_DIR}/generated/kernel_source.c")
add_custom_command(
  OUTPUT "${mjcl_embedded}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${mjcl_embedded}"
          -P "${CMAKE_CURRENT_LIST_DIR}/EmbedKernels.cmake"
  DEPENDS ${mjcl_kernels} plugin/include/mjcl/types.h "${CMAKE_CURRENT_LIST_DIR}/EmbedKernels.cmake"
  COMMENT "Embedding the kernels"
  VERBATIM)

add_library(mjcl SHARED ${mjcl_sources} "${mjcl_embedded}")
add_library(mjcl::mjcl ALIAS mjcl)
target_include_directories(mjcl
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugin/include>"
         "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/adapters/mujoco/include>"
         "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/adapters/brax/include>"
  PRIVATE plugin .)
target_compile_definitions(mjcl PRIVATE CL_TARGET_OPENCL_VERSION=120
                                        MJCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(mjcl PRIVATE OpenCL::OpenCL PkgConfig::clblast PkgConfig::stb
                                   PkgConfig::camera_files
                                   "${tinyexr_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} m)
forbid_missing_symbols(mjcl)

# The library's way of writing files and its clock, which it does not export, for its programs.
add_library(mjcl_plumbing INTERFACE)
target_sources(mjcl_plumbing INTERFACE "${PROJECT_SOURCE_DIR}/plugin/draft.c")
target_include_directories(mjcl_plumbing INTERFACE "${PROJECT_SOURCE_DIR}/plugin")

install_public(mjcl)
if(NOT SKBUILD)
  install(DIRECTORY plugin/include/mjcl adapters/mujoco/include/mjcl adapters/brax/include/mjcl
          TYPE INCLUDE)
  install_pkg_config(mjcl "${PROJECT_DESCRIPTION}" "")

  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(mjclConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(FILES "${PROJECT_BINARY_DIR}/mjclConfigVersion.cmake"
          DESTINATION "${library_dir}/cmake/mjcl")
  install(EXPORT mjcl NAMESPACE mjcl:: FILE mjclConfig.cmake DESTINATION "${library_dir}/cmake/mjcl")
endif()
