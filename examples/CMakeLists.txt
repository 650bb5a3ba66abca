add_executable(render_batch render_batch.c)
target_link_libraries(render_batch PRIVATE mjcl::mjcl MuJoCo::MuJoCo)

if(MJCL_TESTS)
  add_test(NAME example_render_batch COMMAND render_batch "${CMAKE_CURRENT_SOURCE_DIR}/pendulum.xml")
endif()
