# A Check program for each subject. Its one argument is the lane width.

find_program(OCLGRIND oclgrind)

set(lane_widths 1 16)
file(GLOB subjects CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.c)
list(TRANSFORM subjects REPLACE "^test_(.*)\\.c$" "\\1")

add_library(test_support OBJECT support/frames.c support/main.c support/meshes.c support/oracle.c
                                support/rig.c support/showcase.c)
target_link_libraries(test_support PUBLIC mjcl run_tests m)

foreach(subject IN LISTS subjects)
  add_executable(test_${subject} test_${subject}.c)
  target_link_libraries(test_${subject} PRIVATE test_support)
  foreach(lanes IN LISTS lane_widths)
    add_test(NAME core.${subject}.lanes${lanes} COMMAND test_${subject} ${lanes})
    set_tests_properties(core.${subject}.lanes${lanes} PROPERTIES LABELS core)
  endforeach()
endforeach()

# oclgrind preloads its runtime, and AddressSanitizer refuses to come second.
if(OCLGRIND AND NOT MJCL_SANITIZE)
  foreach(lanes IN LISTS lane_widths)
    add_test(NAME oclgrind.lanes${lanes}
             COMMAND "${CMAKE_COMMAND}" "-DOCLGRIND=${OCLGRIND}" "-DLANES=${lanes}"
                     "-DPROGRAM=$<TARGET_FILE:test_every_feature>"
                     -P "${CMAKE_CURRENT_SOURCE_DIR}/RunOclgrind.cmake")
    set_tests_properties(oclgrind.lanes${lanes} PROPERTIES LABELS oclgrind)
  endforeach()
elseif(NOT OCLGRIND)
  message(STATUS "oclgrind was not found, so the kernels' memory accesses will not be checked")
endif()
