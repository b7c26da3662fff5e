# iblkit-usd is a project of its own: it shares no library, and no C++ runtime, with the rest.
cmake_minimum_required(VERSION 3.22)
project(iblkit-usd LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# OpenUSD's own package file demands the libraries of its viewer, which we do not use.
find_path(USD_INCLUDE_DIR pxr/pxr.h REQUIRED)
find_path(TBB_INCLUDE_DIR tbb/task_arena.h REQUIRED)
find_library(TBB_LIBRARY tbb REQUIRED)
set(libraries ${TBB_LIBRARY})
foreach(part ar arch gf hio pcp plug sdf tf usd usdGeom usdLux usdShade usdSkel vt work)
  find_library(USD_${part}_LIBRARY NAMES usd_${part} usd_ms REQUIRED)
  list(APPEND libraries ${USD_${part}_LIBRARY})
endforeach()
file(STRINGS ${USD_INCLUDE_DIR}/pxr/pxr.h settings REGEX "^#")
if(settings MATCHES "#if 1;#define PXR_PYTHON_SUPPORT_ENABLED")
  find_package(Python3 REQUIRED COMPONENTS Development.Embed)
  find_library(USD_python_LIBRARY NAMES usd_python usd_ms REQUIRED)
  list(APPEND libraries ${USD_python_LIBRARY} Python3::Python)
endif()
cmake_path(GET USD_tf_LIBRARY PARENT_PATH usd_library_folder)

add_executable(iblkit-usd main.cpp)
target_include_directories(iblkit-usd PRIVATE ../..)
target_include_directories(iblkit-usd SYSTEM PRIVATE ${USD_INCLUDE_DIR} ${TBB_INCLUDE_DIR})
# The time goes inside OpenUSD, so more optimisation would only slow the build.
target_compile_options(iblkit-usd PRIVATE -O1 -Wall -Wextra -Wno-deprecated)
target_link_directories(iblkit-usd PRIVATE ${usd_library_folder}) # for its C++ runtime
target_link_libraries(iblkit-usd PRIVATE ${libraries})
set_target_properties(iblkit-usd PROPERTIES INSTALL_RPATH ${usd_library_folder}
                                            BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS iblkit-usd DESTINATION .)
install(FILES iblkit-usd.json DESTINATION .)
