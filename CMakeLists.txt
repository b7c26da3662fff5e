cmake_minimum_required(VERSION 3.22)
project(iblkit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Bakes image-based lighting that any engine loads as it is")

include(CMakeDependentOption)
option(IBLKIT_CORE_ONLY "Build only what needs no third-party library" OFF)
cmake_dependent_option(IBLKIT_VULKAN "Build the Vulkan back end" ON "NOT IBLKIT_CORE_ONLY" OFF)
cmake_dependent_option(IBLKIT_SCENES "Build scene loading and rendering" ON
                       "NOT IBLKIT_CORE_ONLY" OFF)
option(IBLKIT_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(IBLKIT_WERROR "Treat warnings as errors" OFF)
set(IBLKIT_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT IBLKIT_CORE_ONLY)
  enable_language(CXX) # for shims over libraries with no C API
  find_package(PkgConfig REQUIRED)
endif()

include(cmake/compiler.cmake)
include(cmake/embed.cmake)
include(cmake/library.cmake)

# What plain `make` builds. Each program and library adds itself.
add_custom_target(commands)
add_custom_target(libraries)
iblkit_add_library(iblkit)
find_package(Threads REQUIRED)
iblkit_link(iblkit Threads::Threads m)
if(IBLKIT_SCENES)
  iblkit_add_library(iblkit_scene)
  target_link_libraries(iblkit_scene PUBLIC iblkit)
  target_link_libraries(iblkit_scene_static PUBLIC iblkit_static)
endif()

# A folder joins the build by having a CMakeLists.txt.
file(GLOB parts CONFIGURE_DEPENDS src/*/CMakeLists.txt cli/CMakeLists.txt web/CMakeLists.txt)
if(IBLKIT_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
  file(GLOB checks CONFIGURE_DEPENDS tests/*/CMakeLists.txt bench/*/CMakeLists.txt
       examples/*/CMakeLists.txt)
  list(APPEND parts ${checks})
endif()
foreach(part IN LISTS parts)
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(PROJECT_IS_TOP_LEVEL AND NOT EMSCRIPTEN)
  include(cmake/install.cmake)
endif()
