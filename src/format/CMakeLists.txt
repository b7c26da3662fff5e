iblkit_sources(iblkit
  chunks.c
  container.c
  cross_check.c
  cube_rows.c
  dds.c
  deflate.c
  encode.c
  env_writer.c
  exr_writer.c
  face_files.c
  flat_summary.c
  image.c
  ktx1.c
  ktx2.c
  ktx2_writer.c
  ktx_keys.c
  large_write.c
  open.c
  output.c
  path.c
  png_writer.c
  polynomial.c
  primaries.c
  radiance.c
  radiance_header.c
  radiance_index.c
  radiance_kernel.c
  radiance_writer.c
  rearrange.c
  row_cache.c
  row_pass.c
  save.c
  six_images.c
  stored.c
  stream.c
  texel_rows.c)
if(WIN32)
  iblkit_sources(iblkit filesystem_windows.c)
else()
  iblkit_sources(iblkit filesystem_posix.c)
endif()
if(IBLKIT_CORE_ONLY)
  iblkit_sources(iblkit codec_stubs.c)
  return()
endif()

iblkit_sources(iblkit
  compression.c
  env_reader.c
  exr_lines.c
  exr_piz.c
  exr_reader.c
  exr_shim.cpp
  exr_zip.c
  glb_reader.c
  jpeg_codec.c
  picture.c
  png_codec.c
  png_lines.c
  png_lines_kernel.c
  rgbd_faces.c
  webp_codec.c)
iblkit_link_packages(iblkit OpenEXR jansson libdeflate libisal libjpeg libpng libwebp libzstd)

# Linked into a program ahead of iblkit_static, this puts off loading the codec libraries until a
# file needs one; see codec_stubs.c.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(iblkit_late_codecs OBJECT codec_stubs.c)
  target_include_directories(iblkit_late_codecs PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                        ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(iblkit_late_codecs PRIVATE
                             IBL_SHARED_LIBRARY="$<TARGET_FILE_NAME:iblkit>")
  target_link_libraries(iblkit_late_codecs INTERFACE ${CMAKE_DL_LIBS})
  target_link_options(iblkit_late_codecs INTERFACE LINKER:--as-needed -static-libgcc)
endif()
