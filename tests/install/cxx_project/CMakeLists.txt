# A user's project in C++, with a MuJoCo of its own.
cmake_minimum_required(VERSION 3.21)
project(ball CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(mjcl REQUIRED)

# Includes every header, and takes the address of each function: one that lacked C linkage would not
# link.
get_target_property(include_dirs mjcl::mjcl INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers "${include_dirs}/mjcl/*.h")
foreach(header IN LISTS headers)
  string(APPEND includes "#include \"${header}\"\n")
  file(READ "${header}" text)
  string(REGEX MATCHALL "MJCL_API [a-z0-9_* \n]+[ \n]mjcl_[a-z0-9_]+\\(" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*(mjcl_[a-z0-9_]+)\\($" "\nauto address_of_\\1 = \\1")
  list(APPEND addresses ${declarations})
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/everything.cc" "${includes}${addresses};\n")

add_executable(ball ball.cc "${PROJECT_BINARY_DIR}/everything.cc")
target_compile_options(ball PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_include_directories(ball SYSTEM PRIVATE "${MUJOCO_INCLUDE_DIR}")
target_link_libraries(ball PRIVATE mjcl::mjcl_plugin "${MUJOCO_LIBRARY}")
