if(NOT IBLKIT_CORE_ONLY)
  iblkit_test(bake LIBRARIES jansson)
  iblkit_test(tables)
endif()
