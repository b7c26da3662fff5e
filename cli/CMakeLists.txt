if(IBLKIT_CORE_ONLY OR EMSCRIPTEN)
  return()
endif()

# What `iblkit` and `iblkit-scene` share. Each program chooses which build of libiblkit it links.
pkg_check_modules(jansson REQUIRED QUIET IMPORTED_TARGET GLOBAL jansson)
file(GLOB framework CONFIGURE_DEPENDS framework/*.c)
add_library(cli_framework STATIC ${framework})
target_include_directories(cli_framework PUBLIC framework ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cli_framework PUBLIC PkgConfig::jansson m)

# Every C file of this folder is part of the program.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(iblkit_command ${sources})
set_target_properties(iblkit_command PROPERTIES OUTPUT_NAME iblkit)
target_link_libraries(iblkit_command PRIVATE cli_framework iblkit_static Threads::Threads)
add_dependencies(commands iblkit_command)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT IBLKIT_SANITIZE)
  target_link_libraries(iblkit_command PRIVATE iblkit_late_codecs)
  add_dependencies(iblkit_command iblkit)
  set_target_properties(iblkit_command PROPERTIES BUILD_RPATH "$ORIGIN;${PROJECT_BINARY_DIR}")
endif()

add_subdirectory(scene)
