if(NOT IBLKIT_VULKAN)
  return()
endif()
find_package(Vulkan REQUIRED)

add_executable(vulkan_refilter refilter.c headless.c)
target_link_libraries(vulkan_refilter PRIVATE iblkit_static Vulkan::Vulkan)

if(IBLKIT_SCENES)
  add_executable(vulkan_draw_model draw_model.c headless.c renderer.c)
  target_link_libraries(vulkan_draw_model PRIVATE iblkit_scene_static Vulkan::Vulkan m)
  iblkit_embed_shader(vulkan_draw_model draw_vertex draw.vert)
  iblkit_embed_shader(vulkan_draw_model draw_fragment draw.frag)
endif()
