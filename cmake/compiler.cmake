# Language, warning and sanitizer settings for everything below this project's root.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # so that -std is always spelled out, for clang-tidy
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  -fno-math-errno -fno-trapping-math -ffp-contract=fast)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O3) # in a host project that chose nothing
endif()
if(MINGW) # which checks formats against Microsoft's printf, though _GNU_SOURCE selects its own
  add_compile_options(-Wno-format -Wno-format-security -Wno-format-y2k)
endif()
if(IBLKIT_WERROR)
  add_compile_options(-Werror)
endif()
if(IBLKIT_SANITIZE)
  add_compile_options(-fsanitize=${IBLKIT_SANITIZE} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${IBLKIT_SANITIZE})
endif()

# GCC for Windows cannot align its stack for wide vectors.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND NOT EMSCRIPTEN
   AND NOT (WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "GNU"))
  set(IBLKIT_WIDE_ISAS avx2 avx512)
  set(IBLKIT_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2)
  set(IBLKIT_FLAGS_avx512 ${IBLKIT_FLAGS_avx2} -mavx512f -mavx512vl -mavx512bw -mavx512dq)
  add_compile_definitions(IBL_X86_KERNELS)
endif()

if(EMSCRIPTEN)
  add_compile_options(-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext)
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
  set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS ON) # declared, and never built
endif()
