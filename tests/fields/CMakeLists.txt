add_executable(test_mujoco_fields test_mujoco_fields.c)
target_link_libraries(test_mujoco_fields PRIVATE mjcl MuJoCo::MuJoCo run_tests m)
add_test(NAME fields.mujoco COMMAND test_mujoco_fields)
