# Where things are installed, in a wheel or under a prefix. Either can be moved as a whole.

include(GNUInstallDirs)

if(SKBUILD)
  set(program_dir mjcl/bin)
  set(library_dir mjcl/lib)
  set(private_dir mjcl/lib)
else()
  set(program_dir "${CMAKE_INSTALL_BINDIR}")
  set(library_dir "${CMAKE_INSTALL_LIBDIR}")
  set(private_dir "${CMAKE_INSTALL_LIBDIR}/mjcl")
endif()

# The path from one installed folder to another. Packagers may give either as an absolute path.
function(installed_path_between from to result)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${from}")
  set(${result} "${to}" PARENT_SCOPE)
endfunction()

# Installs `target` in `dir`. It looks for its libraries in the folders that follow.
function(install_linked target dir)
  foreach(needed_dir IN LISTS ARGN)
    installed_path_between("${dir}" "${needed_dir}" path)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${path}")
  endforeach()
  install(TARGETS ${target} DESTINATION "${dir}")
endfunction()

# Installs a library that users link to.
function(install_public target)
  if(SKBUILD)
    # Without a version in its name, because a wheel cannot hold the links to it.
    install(TARGETS ${target} DESTINATION "${library_dir}")
  else()
    # Structs grow between minor releases.
    set_target_properties(${target} PROPERTIES
      VERSION "${PROJECT_VERSION}" SOVERSION "${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
    install(TARGETS ${target} EXPORT mjcl INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  endif()
endfunction()

# Installs `name`.pc. `requires` names the packages that its users need too.
function(install_pkg_config name description requires)
  set(dir "${library_dir}/pkgconfig")
  installed_path_between("${dir}" "${CMAKE_INSTALL_INCLUDEDIR}" include_path)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in"
                 "${PROJECT_BINARY_DIR}/${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${dir}")
endfunction()
