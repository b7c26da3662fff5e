if(NOT IBLKIT_SCENES)
  return()
endif()

add_library(splat_support STATIC capture.c gaussian.c write_ply.c write_sog.c write_spz.c)
target_link_libraries(splat_support PUBLIC iblkit_scene_static test_support webp z zip zstd)

foreach(name drawing formats refusals scenes transform)
  iblkit_test(splat_${name} LIBRARIES splat_support)
endforeach()
add_dependencies(test_splat_scenes commands)

# For the comparison with splat-transform, the benchmark and the fuzzers' seeds.
add_executable(write_captures write_captures.c)
target_link_libraries(write_captures PRIVATE splat_support)
add_executable(read_splats read_splats.c)
target_link_libraries(read_splats PRIVATE iblkit_scene_static)
set_target_properties(write_captures read_splats PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                            ${PROJECT_BINARY_DIR}/tests)
