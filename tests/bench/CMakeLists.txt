# Modules that the benchmarks load with ctypes.
add_custom_target(bench_modules)

if(TARGET MuJoCo::MuJoCo)
  add_library(c_caller MODULE c_caller.c)
  target_link_libraries(c_caller PRIVATE mjcl::mjcl MuJoCo::MuJoCo)
  set_target_properties(c_caller PROPERTIES C_VISIBILITY_PRESET default)
  add_dependencies(bench_modules c_caller)
endif()

find_library(EMBREE_LIBRARY embree3)
if(EMBREE_LIBRARY)
  add_library(embree_caster MODULE embree_caster.c)
  target_link_libraries(embree_caster PRIVATE "${EMBREE_LIBRARY}")
  set_target_properties(embree_caster PROPERTIES C_VISIBILITY_PRESET default)
  add_dependencies(bench_modules embree_caster)
endif()
