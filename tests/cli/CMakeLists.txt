if(NOT TARGET iblkit_command)
  return()
endif()

foreach(name usage commands failures batch sky_command)
  iblkit_test(${name} SOURCES sample.c LIBRARIES jansson)
  add_dependencies(test_${name} iblkit_command)
endforeach()
target_compile_definitions(test_commands PRIVATE IBLKIT_SANITIZED=$<BOOL:${IBLKIT_SANITIZE}>)
