# libmjcl_plugin: the engine plugin and the render callback. It takes MuJoCo's headers, and finds
# its library at run time.

add_library(mjcl_plugin SHARED callback.c config.c host.c model_copy.c plugin.c sensor.c
                               shared_scene.c spec.c step_copy.c trial.c)
add_library(mjcl::mjcl_plugin ALIAS mjcl_plugin)
target_include_directories(mjcl_plugin PRIVATE "${PROJECT_SOURCE_DIR}/plugin" "${PROJECT_SOURCE_DIR}")
target_include_directories(mjcl_plugin SYSTEM PRIVATE "${MuJoCo_INCLUDE_DIR}")
# MJ_STATIC keeps the stand-ins in host.c out of the exported symbols.
target_compile_definitions(mjcl_plugin PRIVATE _GNU_SOURCE MJ_STATIC
                                               MJCL_MUJOCO_VERSION="${MuJoCo_VERSION}")
target_link_libraries(mjcl_plugin PUBLIC mjcl PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
# MuJoCo cannot unregister a plugin, so the library must never be unloaded.
target_link_options(mjcl_plugin PRIVATE LINKER:-z,nodelete)
forbid_missing_symbols(mjcl_plugin)
set_target_properties(mjcl_plugin PROPERTIES INSTALL_RPATH "$ORIGIN"
                                             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

install_public(mjcl_plugin)
if(NOT SKBUILD)
  install_pkg_config(mjcl_plugin "mjcl's sensor and render callback, for MuJoCo ${MuJoCo_VERSION}"
                     "mjcl = ${PROJECT_VERSION}")
endif()
if(MJCL_PYTHON AND NOT SKBUILD)
  file(CREATE_LINK ../../../libmjcl_plugin.so
       "${PROJECT_BINARY_DIR}/python/mjcl/lib/libmjcl_plugin.so" SYMBOLIC)
endif()
