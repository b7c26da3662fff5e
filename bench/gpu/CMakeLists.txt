if(NOT IBLKIT_VULKAN)
  return()
endif()

add_executable(bench_gpu bench_gpu.c baseline.c stopwatch.c)
target_link_libraries(bench_gpu PRIVATE gpu_support)
iblkit_embed_shader(bench_gpu baseline baseline.comp)
