if(IBLKIT_CORE_ONLY)
  return()
endif()

add_library(fuzz_support OBJECT fuzz.c json_mutation.c)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src
                                               ${PROJECT_SOURCE_DIR}/include)
add_custom_target(fuzzers)
file(REMOVE ${PROJECT_BINARY_DIR}/fuzz/targets.txt)

# iblkit_fuzzer(NAME LIBRARY TEST SOURCE...) builds fuzz_NAME.c against LIBRARY (iblkit or
# iblkit_scene). TEST is the test that calls save_seed("NAME", ...). The SOURCEs, which are patterns
# under src/, are compiled again to guide the fuzzer; the rest of the library is only sanitized.
# Without Clang and sanitizers, the target is compiled but not linked.
function(iblkit_fuzzer name library test)
  if(NOT TARGET ${library})
    return()
  endif()
  if(NOT IBLKIT_SANITIZE MATCHES "address" OR NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    add_library(fuzz_${name} OBJECT fuzz_${name}.c)
  else()
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
    file(GLOB guides ${ARGN})
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL fuzz_${name}.c ${guides})
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
    add_dependencies(fuzzers fuzz_${name})
    file(APPEND ${PROJECT_BINARY_DIR}/fuzz/targets.txt "${name} ${test}\n")
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support ${library}_static)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    set_property(TARGET fuzz_${name} APPEND PROPERTY ${property}
                 $<TARGET_PROPERTY:${library}_objects,${property}>)
  endforeach()
endfunction()

set(image format/container.c format/image.c format/stored.c)
set(stream format/row_cache.c format/stream.c format/texel_rows.c)
iblkit_fuzzer(babylon iblkit_scene babylon scene/babylon/*.c scene/json.c ../tests/scene/exercise.c)
iblkit_fuzzer(basis iblkit_scene gltf_damage scene/basis/*.c format/ktx2.c)
iblkit_fuzzer(bc6h iblkit bc6h pixel/bc6h.c)
iblkit_fuzzer(dds iblkit containers ${image} format/dds.c)
iblkit_fuzzer(env iblkit containers ${image} format/env_reader.c format/rgbd_faces.c
              format/*_codec.c)
iblkit_fuzzer(exr iblkit exr format/exr_lines.c format/exr_piz.c format/exr_reader.c
              format/exr_shim.cpp format/exr_zip.c)
iblkit_fuzzer(glb_light iblkit containers ${image} format/glb_reader.c format/rgbd_faces.c)
iblkit_fuzzer(gltf iblkit_scene gltf_damage scene/*.c scene/gltf/*.c ../tests/scene/exercise.c)
iblkit_fuzzer(jpeg iblkit streams ${stream} format/jpeg_codec.c format/picture.c)
iblkit_fuzzer(ktx iblkit containers ${image} ${stream} format/compression.c format/ktx[12].c
              format/ktx_keys.c base/decimal.c)
iblkit_fuzzer(png iblkit pictures ${stream} format/png_codec.c format/png_lines.c)
iblkit_fuzzer(probes iblkit_scene probe render/probe_manifest.c render/probe_blend.c scene/json.c)
iblkit_fuzzer(radiance iblkit radiance_files format/radiance.c format/radiance_header.c
              format/radiance_index.c)

set(splats splat/decode.c ../tests/splat/exercise.c)
iblkit_fuzzer(ply iblkit_scene splat_refusals ${splats} splat/*ply*.c)
iblkit_fuzzer(sog iblkit_scene splat_refusals ${splats} splat/sog*.c scene/archive.c)
iblkit_fuzzer(splat iblkit_scene splat_refusals ${splats} splat/dot_splat.c render/splat_project.c)
iblkit_fuzzer(spz iblkit_scene splat_refusals ${splats} splat/spz.c)
iblkit_fuzzer(usd iblkit_scene usd_stream usd/*.c ../tests/scene/exercise.c)
