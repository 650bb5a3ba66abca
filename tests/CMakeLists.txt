add_subdirectory(core)
add_subdirectory(brax)
add_subdirectory(visual)
add_subdirectory(engine)
