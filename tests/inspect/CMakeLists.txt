if(NOT TARGET iblkit_command)
  return()
endif()

foreach(name compare view)
  iblkit_test(${name} SOURCES room.c ../cli/sample.c LIBRARIES jansson)
  add_dependencies(test_${name} iblkit_command)
endforeach()
