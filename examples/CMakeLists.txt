add_executable(render_batch render_batch.c)
target_link_libraries(render_batch PRIVATE mjcl::mjcl MuJoCo::MuJoCo)

add_executable(render_callback render_callback.c)
target_link_libraries(render_callback PRIVATE mjcl::mjcl_plugin MuJoCo::MuJoCo Threads::Threads)

if(MJCL_TESTS)
  set(pendulum "${CMAKE_CURRENT_SOURCE_DIR}/pendulum.xml")
  add_test(NAME example_render_batch COMMAND render_batch "${pendulum}")
  add_test(NAME example_render_callback COMMAND render_callback "${pendulum}")
  # With a pattern CTest ignores the exit status, so nothing may follow the last batch.
  set_tests_properties(example_render_callback PROPERTIES
                       PASS_REGULAR_EXPRESSION "batch 5: [1-9][0-9][0-9]+ of 1024 [a-z ]+\n$")
endif()
