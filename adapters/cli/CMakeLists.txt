# The mjcl program.

find_package(PkgConfig REQUIRED)
pkg_check_modules(spng IMPORTED_TARGET spng>=0.7)
if(NOT spng_FOUND)
  message(FATAL_ERROR "The mjcl program needs libspng (on Debian or Ubuntu: libspng-dev). "
                      "Install it, or pass -DMJCL_PROGRAM=OFF.")
endif()

find_library(csv_library csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mjcl_cli ${sources})
target_compile_definitions(mjcl_cli PRIVATE _GNU_SOURCE)  # for dladdr and realpath
target_link_libraries(mjcl_cli PRIVATE mjcl_plugin MuJoCo::MuJoCo PkgConfig::spng PkgConfig::stb
                                       ${csv_library} Threads::Threads ${CMAKE_DL_LIBS} m)

if(SKBUILD)
  set(program_dir mjcl/bin)
  set(library_dir mjcl/lib)
  set(mujoco_dir mjcl/lib)
else()
  set(program_dir "${CMAKE_INSTALL_BINDIR}")
  set(library_dir "${CMAKE_INSTALL_LIBDIR}")
  set(mujoco_dir "${CMAKE_INSTALL_LIBDIR}/mjcl")
endif()

foreach(dir IN ITEMS "${library_dir}" "${mujoco_dir}")
  cmake_path(RELATIVE_PATH dir BASE_DIRECTORY "${program_dir}")
  set_property(TARGET mjcl_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${dir}")
endforeach()
set_target_properties(mjcl_cli PROPERTIES OUTPUT_NAME mjcl
                                          RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS mjcl_cli DESTINATION "${program_dir}")

# The program is bound to one release of MuJoCo, so it brings that release with it.
install(FILES "${MuJoCo_LIBRARY}" DESTINATION "${mujoco_dir}")
install(FILES ${MuJoCo_PLUGINS} DESTINATION "${mujoco_dir}/plugin")
install(FILES ${MuJoCo_LICENSES} DESTINATION "${mujoco_dir}/mujoco-licenses")

# The Python package of a development build starts the program from here.
if(MJCL_PYTHON AND NOT SKBUILD)
  file(CREATE_LINK ../../../bin/mjcl "${PROJECT_BINARY_DIR}/python/mjcl/bin/mjcl" SYMBOLIC)
endif()
