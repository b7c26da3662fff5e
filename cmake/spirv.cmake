find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)

# iblkit_embed_shader(TARGET NAME SOURCE [FLAG...]) compiles GLSL into the header spirv/NAME.h, which
# defines `static const uint32_t spirv_NAME[]` for TARGET's sources.
function(iblkit_embed_shader target name source)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/spirv/${name}.h)
  set(words ${CMAKE_CURRENT_BINARY_DIR}/spirv/${name}.inc)
  file(CONFIGURE OUTPUT ${header}
       CONTENT "static const uint32_t spirv_${name}[] = {\n#include \"${name}.inc\"\n};\n")
  add_custom_command(
    OUTPUT ${words}
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.1 -g0 -Os -x -I${PROJECT_SOURCE_DIR}/src ${ARGN}
            --depfile ${words}.d -o ${words} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} DEPFILE ${words}.d COMMENT "Compiling shader ${name}" VERBATIM)
  add_custom_target(spirv_${name} DEPENDS ${words})
  add_dependencies(${target} spirv_${name})
  target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
