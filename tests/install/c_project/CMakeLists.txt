# A user's project in C, which needs no MuJoCo.
cmake_minimum_required(VERSION 3.21)
project(ball C)

find_package(mjcl ${WANTED} REQUIRED)
add_executable(ball ball.c)
target_link_libraries(ball PRIVATE mjcl::mjcl)
