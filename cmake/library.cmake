# Each library is compiled once, as NAME_objects, and linked as NAME (shared) and NAME_static.
function(iblkit_add_library name)
  add_library(${name}_objects OBJECT)
  target_include_directories(${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name}_objects PRIVATE IBL_VERSION_TEXT="${PROJECT_VERSION}")
  add_library(${name}_static STATIC $<TARGET_OBJECTS:${name}_objects>)
  add_library(${name} SHARED $<TARGET_OBJECTS:${name}_objects>)
  string(REPLACE "_" "-" file_name ${name})
  foreach(target ${name} ${name}_static)
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name})
  endforeach()
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# Adds sources of the current folder. A file named *_kernel.c is also compiled for each wide
# instruction set; see src/base/kernel.h.
function(iblkit_sources name)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    target_sources(${name}_objects PRIVATE ${path})
    if(NOT source MATCHES "_kernel\\.c$")
      continue()
    endif()
    cmake_path(GET source STEM stem)
    foreach(isa IN LISTS IBLKIT_WIDE_ISAS)
      set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${stem}_${isa}.c)
      file(RELATIVE_PATH included ${PROJECT_SOURCE_DIR}/src ${path})
      file(CONFIGURE OUTPUT ${wrapper} CONTENT "#define IBL_ISA ${isa}\n#include \"${included}\"\n")
      target_sources(${name}_objects PRIVATE ${wrapper})
      set_source_files_properties(${wrapper} TARGET_DIRECTORY ${name}_objects
                                  PROPERTIES COMPILE_OPTIONS "${IBLKIT_FLAGS_${isa}}")
    endforeach()
  endforeach()
endfunction()

function(iblkit_link name)
  foreach(target ${name}_objects ${name}_static ${name})
    target_link_libraries(${target} PRIVATE ${ARGN})
  endforeach()
endfunction()

# Links libraries by their pkg-config names.
function(iblkit_link_packages name)
  foreach(package IN LISTS ARGN)
    pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
    iblkit_link(${name} PkgConfig::${package})
  endforeach()
endfunction()
