# The npm package, in package/, and the drop page, drop.html. `make wasm` builds both.
if(NOT EMSCRIPTEN)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/package)
set(module ${package}/dist/iblkit.wasm)

# Time is spent in the kernels, so the rest is built to be small.
get_target_property(sources iblkit_objects SOURCES)
list(FILTER sources EXCLUDE REGEX "(_kernel|deflate|png_writer)\\.c$")
foreach(kernel pixel/decode pixel/encode sphere/overlap)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/src/${kernel}_kernel.c) # large, and little slower for it
endforeach()
set_source_files_properties(${sources} TARGET_DIRECTORY iblkit_objects PROPERTIES COMPILE_OPTIONS -Os)

add_executable(iblkit_wasm package/bridge.c package/left_out.c)
target_include_directories(iblkit_wasm PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(iblkit_wasm PRIVATE iblkit_static)
target_compile_options(iblkit_wasm PRIVATE -Os -Wno-missing-prototypes) # bridge.ts declares them
target_link_options(iblkit_wasm PRIVATE
  "LINKER:--wrap=ibl_read_dds,--wrap=ibl_read_ktx1,--wrap=ibl_read_ktx2"
  "LINKER:--wrap=ibl_parse_decimal,--wrap=__rem_pio2_large"
  --no-entry -sSTANDALONE_WASM -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sINITIAL_MEMORY=32MB -sTOTAL_STACK=1MB -sMALLOC=emmalloc)
set_target_properties(iblkit_wasm PROPERTIES OUTPUT_NAME iblkit SUFFIX .wasm
                                             RUNTIME_OUTPUT_DIRECTORY ${package}/dist)

configure_file(package/package.json.in ${package}/package.json @ONLY)
configure_file(package/README.md ${package} COPYONLY)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${package} COPYONLY)

find_program(ESBUILD esbuild REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS package/src/*.ts ${PROJECT_SOURCE_DIR}/src/target/*.ts)
set(entries index worker worker-main three babylon)
list(TRANSFORM entries REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/package/src/\\0.ts")
add_custom_command(OUTPUT ${package}/dist/index.js DEPENDS ${scripts}
  COMMAND ${ESBUILD} ${entries} --bundle --splitting --format=esm --target=es2020 --external:three
          --log-level=warning --outdir=${package}/dist
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/tsc -p ${CMAKE_CURRENT_SOURCE_DIR}/package
          --outDir types
  COMMAND ${CMAKE_COMMAND} -E copy_directory types/web/package/src ${package}/dist VERBATIM)

add_custom_command(OUTPUT worker.txt DEPENDS iblkit_wasm ${scripts} drop/worker.ts
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${package}/dist
          ${ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/drop/worker.ts --bundle --minify --target=es2020
          --loader:.wasm=binary --log-level=warning --outfile=worker.txt VERBATIM)
include(page.cmake)
file(GLOB drop CONFIGURE_DEPENDS drop/*)
iblkit_web_page(drop drop/page.ts DEPENDS ${drop} ${CMAKE_CURRENT_BINARY_DIR}/worker.txt)

add_custom_target(web DEPENDS iblkit_wasm ${package}/dist/index.js drop.html)
