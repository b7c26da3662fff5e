if(NOT IBLKIT_SCENES)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(make_glb make_glb.c)
target_link_libraries(make_glb PRIVATE m)
add_executable(load_with_iblkit time_load.c load_with_iblkit.c)
target_link_libraries(load_with_iblkit PRIVATE iblkit_scene)
set_target_properties(load_with_iblkit PROPERTIES LINKER_LANGUAGE CXX) # for sanitizers' runtimes

find_library(ASSIMP_LIBRARY assimp)
if(ASSIMP_LIBRARY)
  add_executable(load_with_assimp time_load.c load_with_assimp.c)
  target_link_libraries(load_with_assimp PRIVATE ${ASSIMP_LIBRARY})
endif()
