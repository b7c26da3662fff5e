if(IBLKIT_CORE_ONLY AND NOT EMSCRIPTEN)
  return()
endif()

iblkit_sources(iblkit atlas.c bake.c gltf_light.c json_writer.c manifest.c plan.c tables.c target.c)

find_program(ESBUILD esbuild REQUIRED)
add_custom_command(OUTPUT three_loader.js DEPENDS three_loader.ts
  COMMAND ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/three_loader.ts --outfile=three_loader.js
          --format=esm --target=es2020 --log-level=warning)
iblkit_embed(iblkit_objects ${CMAKE_CURRENT_BINARY_DIR}/three_loader.js)

# The default tables are integrated by the library's own code, and then added to it.
if(CMAKE_CROSSCOMPILING OR IBLKIT_SANITIZE STREQUAL "thread")
  set(tables no_tables.c)
else()
  set(tables prebuilt_tables.c)
  add_executable(make_tables make_tables.c no_tables.c)
  set_target_properties(make_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(make_tables PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
  target_link_libraries(make_tables PRIVATE iblkit_objects)
  add_custom_command(OUTPUT ${tables} DEPENDS make_tables
    COMMAND make_tables > ${tables}.new
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${tables}.new ${tables})
endif()
add_library(iblkit_tables OBJECT ${tables})
target_include_directories(iblkit_tables PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_sources(iblkit PRIVATE $<TARGET_OBJECTS:iblkit_tables>)
target_sources(iblkit_static PRIVATE $<TARGET_OBJECTS:iblkit_tables>)
