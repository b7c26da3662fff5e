if(IBLKIT_CORE_ONLY)
  return()
endif()

iblkit_sources(iblkit
  alignment.c
  compare.c
  compare_files.c
  error_map.c
  heat_map.c
  level.c
  page.c
  sample.c
  subject.c
  view.c)

include(${PROJECT_SOURCE_DIR}/web/page.cmake)
iblkit_web_page(viewer viewer/page.ts)
iblkit_embed(iblkit_objects ${CMAKE_CURRENT_BINARY_DIR}/viewer.html)
