add_executable(test_links test_links.c)
target_link_libraries(test_links PRIVATE mjcl run_tests)
add_test(NAME brax.links COMMAND test_links)
