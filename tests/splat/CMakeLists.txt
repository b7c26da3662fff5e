if(NOT IBLKIT_SCENES)
  return()
endif()

add_library(splat_support STATIC capture.c gaussian.c write_ply.c write_sog.c write_spz.c)
target_link_libraries(splat_support PUBLIC iblkit_scene_static test_support webp z zip zstd)

foreach(name formats refusals transform)
  iblkit_test(splat_${name} LIBRARIES splat_support)
endforeach()
