if(NOT IBLKIT_SCENES)
  return()
endif()

add_executable(dump_scene dump_scene.c)
target_link_libraries(dump_scene PRIVATE iblkit_scene_static jansson)
set_target_properties(dump_scene PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
