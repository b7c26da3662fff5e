if(NOT IBLKIT_SCENES)
  return()
endif()

iblkit_test(babylon LIBRARIES iblkit_scene_static)
