if(IBLKIT_CORE_ONLY)
  return()
endif()

add_executable(time_native time_native.c)
target_link_libraries(time_native PRIVATE iblkit_static)
set_target_properties(time_native PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
