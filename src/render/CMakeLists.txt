if(NOT IBLKIT_SCENES)
  return()
endif()

iblkit_sources(iblkit_scene
  bsdf.c
  camera.c
  chart.c
  cube.c
  denoise.c
  direct.c
  emitters.c
  film.c
  ground.c
  lamp_sum_kernel.c
  lamp_tree.c
  light_index.c
  lighting.c
  lights.c
  outline.c
  path.c
  preview.c
  probe_blend.c
  probe_capture.c
  probe_job.c
  probe_manifest.c
  probe_survey.c
  render.c
  splat_blend_kernel.c
  splat_project.c
  splats.c
  stage.c
  stand_ins.c
  surface.c
  texel.c
  tone.c
  tracer.c
  world.c)

find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)
string(REGEX MATCH "embree([34])[^/]*$" embree_name ${EMBREE_LIBRARY})
set(embree_version ${CMAKE_MATCH_1})
find_path(EMBREE_INCLUDE_DIR embree${embree_version}/rtcore.h REQUIRED)
set_source_files_properties(tracer.c TARGET_DIRECTORY iblkit_scene_objects PROPERTIES
  COMPILE_DEFINITIONS IBL_EMBREE_VERSION=${embree_version})
target_include_directories(iblkit_scene_objects SYSTEM PRIVATE ${EMBREE_INCLUDE_DIR})
iblkit_link(iblkit_scene ${EMBREE_LIBRARY})
