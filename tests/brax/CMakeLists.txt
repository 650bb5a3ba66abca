find_package(PkgConfig REQUIRED)
pkg_check_modules(Check REQUIRED IMPORTED_TARGET check>=0.15)

add_executable(test_links test_links.c)
target_link_libraries(test_links PRIVATE mjcl PkgConfig::Check)
add_test(NAME brax.links COMMAND test_links)
