# iblkit_embed(TARGET FILE) lets TARGET's sources write
#     static const uint8_t bytes[] = {
#     #include "NAME.inc"
#     };
# where NAME is FILE's name. FILE is a full path, and may be generated in the calling folder.
function(iblkit_embed target file)
  cmake_path(GET file FILENAME name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
  add_custom_command(OUTPUT ${output} DEPENDS ${file}
    COMMAND ${CMAKE_COMMAND} -Dinput=${file} -Doutput=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
  add_custom_target(embed_${name} DEPENDS ${output})
  add_dependencies(${target} embed_${name})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${input} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  file(WRITE ${output} "${bytes}\n")
endif()
