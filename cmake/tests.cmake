file(GLOB support CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC iblkit_static cmocka m)

if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(test_support PUBLIC TESTS_RUN_SLOWLY TESTS_ARE_EMULATED)
elseif(IBLKIT_SANITIZE)
  target_compile_definitions(test_support PUBLIC TESTS_RUN_SLOWLY)
endif()

# iblkit_test(NAME [SOURCES ...] [LIBRARIES ...]) builds the cmocka program test_NAME.c.
# It finds the command through IBLKIT_COMMAND, and leaves fuzzing seeds in IBLKIT_SEEDS.
function(iblkit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} test_${name}.c ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} test_support)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "IBLKIT_COMMAND=${PROJECT_BINARY_DIR}/iblkit;IBLKIT_SEEDS=${PROJECT_BINARY_DIR}/seeds")
endfunction()
