if(IBLKIT_CORE_ONLY)
  return()
endif()

add_executable(resave EXCLUDE_FROM_ALL resave.c ${PROJECT_SOURCE_DIR}/tests/format/exr_samples.cpp)
target_include_directories(resave PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(resave PRIVATE iblkit_static PkgConfig::OpenEXR PkgConfig::libjpeg
                                     PkgConfig::libpng PkgConfig::libwebp)
add_executable(decode_exr EXCLUDE_FROM_ALL decode_exr.cpp)
target_link_libraries(decode_exr PRIVATE PkgConfig::OpenEXR)
set_target_properties(resave decode_exr PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
