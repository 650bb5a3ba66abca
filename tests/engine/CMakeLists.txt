add_executable(test_plugin test_plugin.c)
target_compile_definitions(test_plugin PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(test_plugin PRIVATE mjcl::mjcl_plugin MuJoCo::MuJoCo run_tests)
add_test(NAME engine.plugin COMMAND test_plugin)

# It exports its own functions, which the plugin takes for MuJoCo's.
add_executable(test_other_release test_other_release.c)
set_target_properties(test_other_release PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(test_other_release PRIVATE mjcl::mjcl_plugin run_tests)
add_test(NAME engine.other_release COMMAND test_other_release)
