if(NOT IBLKIT_VULKAN)
  return()
endif()

add_library(gpu_support STATIC gpu_fixture.c gpu_support.c watched_vulkan.c)
target_include_directories(gpu_support SYSTEM PUBLIC ${IBLKIT_VULKAN_INCLUDE} ${IBLKIT_VOLK_INCLUDE})
target_link_libraries(gpu_support PUBLIC test_support ${CMAKE_DL_LIBS})

set(names bake device live refilter)
if(IBLKIT_SCENES)
  list(APPEND names examples)
endif()
foreach(name IN LISTS names)
  iblkit_test(gpu_${name} LIBRARIES gpu_support)
  # The driver and the layers leak when they are unloaded. Our own leaks are caught by the fixture's
  # allocator, and by the layers.
  set_property(TEST gpu_${name} APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endforeach()
