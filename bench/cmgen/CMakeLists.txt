if(IBLKIT_CORE_ONLY)
  return()
endif()

add_executable(make_panorama make_panorama.c)
target_link_libraries(make_panorama PRIVATE iblkit_static m)
add_executable(read_and_write read_and_write.c)
add_executable(decode_with_stb EXCLUDE_FROM_ALL decode_with_stb.c) # needs the benchmark's packages
target_link_libraries(decode_with_stb PRIVATE stb)
set_target_properties(make_panorama read_and_write decode_with_stb PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
