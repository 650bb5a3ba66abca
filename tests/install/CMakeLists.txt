# The quick checks. Those that build wheels and system roots are run by `./run installs`.

add_library(driver_without_devices MODULE driver_without_devices.c)
set_target_properties(driver_without_devices PROPERTIES C_VISIBILITY_PRESET default)

# Built by another project, but clang-tidy takes its flags from this one.
add_library(installed_ball OBJECT EXCLUDE_FROM_ALL c_project/ball.c)
target_link_libraries(installed_ball PRIVATE mjcl::mjcl)

# A sanitized library would need the sanitizers in every program that uses it.
if(NOT MJCL_SANITIZE)
  add_test(NAME install.prefix COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/prefix.sh" "${PROJECT_BINARY_DIR}"
                                       "${PROJECT_VERSION}" "${MuJoCo_INCLUDE_DIR}" "${MuJoCo_LIBRARY}")
  # The default generator needs make, which may be missing.
  set_tests_properties(install.prefix PROPERTIES ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  if(TARGET mjcl_cli)
    add_test(NAME install.no_device
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/no_device.sh" "$<TARGET_FILE:mjcl_cli>"
                     "$<TARGET_FILE:driver_without_devices>")
  endif()
endif()
