# The Python package. A wheel installs it; a development build also assembles it from links, so that
# PYTHONPATH=<build>/python imports the sources as they are.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

set(package_dir "${PROJECT_BINARY_DIR}/python/mjcl")
set(declarations "${package_dir}/_declarations.py")
set(header_dirs "${PROJECT_SOURCE_DIR}/plugin/include"
                "${PROJECT_SOURCE_DIR}/adapters/brax/include"
                "${PROJECT_SOURCE_DIR}/adapters/mujoco/include")
list(TRANSFORM header_dirs APPEND "/mjcl/*.h" OUTPUT_VARIABLE header_patterns)
file(GLOB headers CONFIGURE_DEPENDS ${header_patterns})
file(MAKE_DIRECTORY "${package_dir}/lib" "${package_dir}/bin")

add_custom_command(
  OUTPUT "${declarations}"
  COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/generate_declarations.py"
          "${CMAKE_C_COMPILER}" "${declarations}" ${header_dirs}
  COMMAND "${CMAKE_COMMAND}" -E touch "${declarations}"
  DEPENDS generate_declarations.py ${headers}
  COMMENT "Generating the Python declarations"
  VERBATIM)
add_custom_target(mjcl_python ALL DEPENDS "${declarations}")

if(SKBUILD)
  # pyproject.toml adds the sources.
  install(FILES "${declarations}" DESTINATION mjcl)
  install(FILES _mjcl_program.py DESTINATION .)
else()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
       _mjcl_program.py mjcl/*.py mjcl/*.pyi mjcl/py.typed)
  foreach(source IN LISTS sources)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${source}" "${package_dir}/../${source}" SYMBOLIC)
  endforeach()
  add_custom_command(
    TARGET mjcl_python POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE:mjcl>" "${package_dir}/lib/libmjcl.so"
    VERBATIM)
  add_dependencies(mjcl_python mjcl)
endif()
