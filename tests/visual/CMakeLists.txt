find_package(PkgConfig REQUIRED)
pkg_check_modules(Check REQUIRED IMPORTED_TARGET check>=0.15)

add_executable(test_mjv_scene test_mjv_scene.c)
target_link_libraries(test_mjv_scene PRIVATE mjcl MuJoCo::MuJoCo PkgConfig::Check m)
add_test(NAME visual.mjv_scene COMMAND test_mjv_scene)
