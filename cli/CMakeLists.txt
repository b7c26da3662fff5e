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

# The manual page and the completions, laid out as under an installation's share/.
function(iblkit_print_text flag file)
  set(output ${PROJECT_BINARY_DIR}/share/${file})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output} COMMAND iblkit_command ${flag} > ${output}
                     DEPENDS iblkit_command $<TARGET_NAME_IF_EXISTS:iblkit_scene_command>)
  set(texts ${texts} ${output} PARENT_SCOPE)
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  iblkit_print_text(--manual man/man1/iblkit.1)
  iblkit_print_text(--bash-completion bash-completion/completions/iblkit)
  iblkit_print_text(--zsh-completion zsh/vendor-completions/_iblkit)
  iblkit_print_text(--fish-completion fish/vendor_completions.d/iblkit.fish)
  add_custom_target(manual ALL DEPENDS ${texts})
  add_dependencies(commands manual)
endif()
