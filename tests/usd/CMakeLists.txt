if(NOT IBLKIT_SCENES)
  return()
endif()

# All but usd_stream skip their tests unless IBLKIT_USD names the program, as `make test-usd` does.
add_library(usd_support STATIC stages.c)
target_link_libraries(usd_support PUBLIC splat_support)
add_custom_target(usd_tests)
add_dependencies(usd_tests commands)
foreach(name files geometry shading stream)
  iblkit_test(usd_${name} LIBRARIES usd_support)
  add_dependencies(usd_tests test_usd_${name})
endforeach()
