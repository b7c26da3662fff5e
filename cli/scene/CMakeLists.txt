if(NOT IBLKIT_SCENES)
  return()
endif()

add_executable(iblkit_scene_command info.c main.c probe.c render.c staging.c studio.c)
set_target_properties(iblkit_scene_command PROPERTIES OUTPUT_NAME iblkit-scene)
target_link_libraries(iblkit_scene_command PRIVATE cli_framework iblkit_scene_static)
add_dependencies(commands iblkit_scene_command)
