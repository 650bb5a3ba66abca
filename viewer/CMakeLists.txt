# The viewer, a program of its own. It is left out where one of its libraries is missing.

find_package(PkgConfig REQUIRED)
pkg_check_modules(viewer_libraries IMPORTED_TARGET glfw3>=3.3 gl cairo spng>=0.7)
if(NOT viewer_libraries_FOUND)
  message(STATUS "The viewer will not be built. It needs GLFW, OpenGL, cairo and libspng (on Debian "
                 "or Ubuntu: libglfw3-dev libgl-dev libcairo2-dev libspng-dev).")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mjcl_viewer ${sources})
target_compile_definitions(mjcl_viewer PRIVATE _GNU_SOURCE)  # for sched_getaffinity
target_link_libraries(mjcl_viewer PRIVATE mjcl mjcl_plumbing PkgConfig::viewer_libraries
                                          Threads::Threads m)

set_target_properties(mjcl_viewer PROPERTIES OUTPUT_NAME mjcl-viewer
                                             RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install_linked(mjcl_viewer "${program_dir}" "${library_dir}")

# The library of a development build's Python package looks for it here.
if(MJCL_PYTHON AND NOT SKBUILD)
  file(CREATE_LINK ../../../bin/mjcl-viewer "${PROJECT_BINARY_DIR}/python/mjcl/bin/mjcl-viewer"
       SYMBOLIC)
endif()
