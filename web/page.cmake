# iblkit_web_page(NAME ENTRY [ARGUMENTS for esbuild...] [DEPENDS ...]) bundles a TypeScript entry
# point and its styles into the one file NAME.html, in the current build folder.
function(iblkit_web_page name entry)
  cmake_parse_arguments(PARSE_ARGV 2 page "" "" "ARGUMENTS;DEPENDS")
  find_program(ESBUILD esbuild REQUIRED)
  set(web ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB sources CONFIGURE_DEPENDS ${web}/page.* ${web}/viewer/*)
  add_custom_command(OUTPUT ${name}.html DEPENDS ${sources} ${page_DEPENDS}
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}
            ${ESBUILD} ${web}/${entry} --bundle --minify --target=es2020 --loader:.frag=text
            --log-level=warning --outfile=${name}.js ${page_ARGUMENTS}
    COMMAND ${CMAKE_COMMAND} -Dname=${name} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.22)
  file(READ ${name}.js SCRIPT)
  file(READ ${name}.css STYLE)
  set(LIGHTING "@LIGHTING@") # left for `iblkit view` to fill
  configure_file(${CMAKE_CURRENT_LIST_DIR}/page.html ${name}.html @ONLY)
endif()
