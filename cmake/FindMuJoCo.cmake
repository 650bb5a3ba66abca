# Finds an official MuJoCo: under MuJoCo_ROOT or CMAKE_PREFIX_PATH (an unpacked release, an install
# prefix or a wheel's folder), else in the wheel that Python_EXECUTABLE has, else in the system.
#
# Defines the target MuJoCo::MuJoCo, MuJoCo_VERSION, MuJoCo_LIBRARY, and the lists of files
# MuJoCo_PLUGINS and MuJoCo_LICENSES.

set(mujoco_roots ${MuJoCo_ROOT} $ENV{MuJoCo_ROOT} ${CMAKE_PREFIX_PATH})
if(NOT MuJoCo_ROOT AND NOT DEFINED ENV{MuJoCo_ROOT})
  find_package(Python QUIET COMPONENTS Interpreter)
  if(Python_FOUND)
    # Importing the package would also load OpenGL.
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -c
              "import importlib.util as u; print(*u.find_spec('mujoco').submodule_search_locations, sep=';')"
      OUTPUT_VARIABLE mujoco_wheel OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    list(APPEND mujoco_roots ${mujoco_wheel})
  endif()
  list(APPEND mujoco_roots ${CMAKE_SYSTEM_PREFIX_PATH})
endif()

# Nothing is cached, because upgrading a wheel renames its library. Headers and library come from
# one root, because MuJoCo's structs change with every release.
foreach(root IN LISTS mujoco_roots)
  set(lib "${root}/lib")
  file(GLOB mujoco_libraries "${root}/libmujoco.*" "${lib}/libmujoco.*" "${lib}64/libmujoco.*"
       "${lib}/${CMAKE_LIBRARY_ARCHITECTURE}/libmujoco.*")
  if(mujoco_libraries AND EXISTS "${root}/include/mujoco/mujoco.h")
    list(GET mujoco_libraries -1 MuJoCo_LIBRARY)
    file(REAL_PATH "${MuJoCo_LIBRARY}" MuJoCo_LIBRARY)
    set(MuJoCo_INCLUDE_DIR "${root}/include")
    file(GLOB MuJoCo_PLUGINS "${root}/plugin/lib*" "${root}/bin/mujoco_plugin/lib*")
    file(GLOB MuJoCo_LICENSES "${root}/LICENSE*" "${root}/THIRD_PARTY_NOTICES*"
         "${root}-*.dist-info/LICENSE*" "${root}-*.dist-info/licenses/*")
    break()
  endif()
endforeach()

if(MuJoCo_LIBRARY MATCHES "libmujoco\\.(so\\.)?([0-9]+\\.[0-9]+\\.[0-9]+)")
  set(MuJoCo_VERSION "${CMAKE_MATCH_2}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MuJoCo
  REQUIRED_VARS MuJoCo_LIBRARY MuJoCo_INCLUDE_DIR
  VERSION_VAR MuJoCo_VERSION
  REASON_FAILURE_MESSAGE "Pass -DMuJoCo_ROOT=<a MuJoCo release>, or -DPython_EXECUTABLE=<a Python with the mujoco wheel>.")

if(MuJoCo_FOUND AND NOT TARGET MuJoCo::MuJoCo)
  add_library(MuJoCo::MuJoCo SHARED IMPORTED)
  set_target_properties(MuJoCo::MuJoCo PROPERTIES
    IMPORTED_LOCATION "${MuJoCo_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${MuJoCo_INCLUDE_DIR}")
endif()
