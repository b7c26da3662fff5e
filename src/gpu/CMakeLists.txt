if(NOT IBLKIT_VULKAN)
  return()
endif()
include(${PROJECT_SOURCE_DIR}/cmake/spirv.cmake)

find_path(IBLKIT_VULKAN_INCLUDE vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
find_path(IBLKIT_VOLK_INCLUDE volk.h HINTS ${IBLKIT_VULKAN_INCLUDE} PATH_SUFFIXES volk REQUIRED)
target_include_directories(iblkit_objects SYSTEM PRIVATE ${IBLKIT_VULKAN_INCLUDE} ${IBLKIT_VOLK_INCLUDE})
target_compile_definitions(iblkit_objects PRIVATE IBL_HAS_VULKAN)
iblkit_link(iblkit ${CMAKE_DL_LIBS})

iblkit_sources(iblkit
  bake.c
  device.c
  job.c
  live.c
  plan.c
  queue.c
  refilter.c
  resources.c
  session.c
  sky.c
  source.c
  split_sum.c
  upload.c)

foreach(kernel tree filter harmonics sky split_sum spread)
  iblkit_embed_shader(iblkit_objects ${kernel} shaders/${kernel}.comp)
endforeach()
iblkit_embed_shader(iblkit_objects finish_to_buffer shaders/finish.comp)
iblkit_embed_shader(iblkit_objects finish_to_image shaders/finish.comp -DTO_IMAGE)
