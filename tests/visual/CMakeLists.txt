add_executable(test_mjv_scene test_mjv_scene.c)
target_link_libraries(test_mjv_scene PRIVATE mjcl MuJoCo::MuJoCo run_tests m)
add_test(NAME visual.mjv_scene COMMAND test_mjv_scene)
