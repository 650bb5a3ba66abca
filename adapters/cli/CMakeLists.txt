# The mjcl program.

find_package(PkgConfig REQUIRED)
pkg_check_modules(spng IMPORTED_TARGET spng>=0.7)
if(NOT spng_FOUND)
  message(FATAL_ERROR "The mjcl program needs libspng (on Debian or Ubuntu: libspng-dev). "
                      "Install it, or pass -DMJCL_PROGRAM=OFF.")
endif()

find_library(csv_library csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(mjcl_program MODULE ${sources})
target_compile_definitions(mjcl_program PRIVATE _GNU_SOURCE)  # for dladdr and realpath
target_link_libraries(mjcl_program PRIVATE mjcl_plugin mjcl_plumbing MuJoCo::MuJoCo PkgConfig::spng
                                           PkgConfig::stb ${csv_library} Threads::Threads
                                           ${CMAKE_DL_LIBS} m)
set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -fvisibility=default)
forbid_missing_symbols(mjcl_program)

add_executable(mjcl_cli launcher/main.c)
target_link_libraries(mjcl_cli PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(mjcl_cli mjcl_program)
set_target_properties(mjcl_cli PROPERTIES OUTPUT_NAME mjcl BUILD_RPATH "${CMAKE_CURRENT_BINARY_DIR}"
                                          RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(MJCL_SANITIZE)
  # ASan calls dlopen from its own library, which only the older kind of search path reaches.
  target_link_options(mjcl_cli PRIVATE LINKER:--disable-new-dtags)
endif()

install_linked(mjcl_cli "${program_dir}" "${private_dir}")
install_linked(mjcl_program "${private_dir}" "${private_dir}" "${library_dir}")

# The program is bound to one release of MuJoCo, so it brings that release with it.
install(FILES "${MuJoCo_LIBRARY}" DESTINATION "${private_dir}")
install(FILES ${MuJoCo_PLUGINS} DESTINATION "${private_dir}/plugin")
install(FILES ${MuJoCo_LICENSES} DESTINATION "${private_dir}/mujoco-licenses")

# The Python package of a development build starts the program from here.
if(MJCL_PYTHON AND NOT SKBUILD)
  file(CREATE_LINK ../../../bin/mjcl "${PROJECT_BINARY_DIR}/python/mjcl/bin/mjcl" SYMBOLIC)
endif()
