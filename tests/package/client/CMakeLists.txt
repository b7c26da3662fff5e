# A project of a user's, which finds an installed iblkit or, given IBLKIT_URL, fetches the core.
cmake_minimum_required(VERSION 3.22)
project(client C)

if(IBLKIT_URL)
  include(FetchContent)
  set(IBLKIT_CORE_ONLY ON)
  FetchContent_Declare(iblkit GIT_REPOSITORY ${IBLKIT_URL} GIT_TAG ${IBLKIT_COMMIT})
  FetchContent_MakeAvailable(iblkit)
else()
  find_package(iblkit 0.1 REQUIRED)
  add_executable(scene ${EXAMPLES}/scene.c)
  target_link_libraries(scene PRIVATE iblkit::scene)
endif()

add_executable(pixels ${EXAMPLES}/pixels.c)
target_link_libraries(pixels PRIVATE iblkit::iblkit)
