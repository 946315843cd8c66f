cmake_minimum_required(VERSION 3.21)
project(Swizzle VERSION 0.1.0 DESCRIPTION "A GLSL compiler and linker" LANGUAGES C)

option(SWIZZLE_TESTS "Build the tests" OFF)
option(SWIZZLE_BENCH "Build the benchmarks" OFF)
option(SWIZZLE_WERROR "Treat warnings as errors" OFF)
option(SWIZZLE_SANITIZE "Build with ASan, UBSan, assertions and the IR validator" OFF)
option(SWIZZLE_LTO "Optimise across files" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT SWIZZLE_SANITIZE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Folded floats must not depend on whether the host fuses a multiply and an add.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wno-missing-field-initializers $<$<BOOL:${SWIZZLE_WERROR}>:-Werror>)
if(SWIZZLE_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(SWIZZLE_LTO AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Fat objects, so that libswizzle.a links with any compiler.
  add_compile_options(-flto -ffat-lto-objects)
  add_link_options(-flto=auto)
endif()

find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.h NO_CMAKE_FIND_ROOT_PATH REQUIRED)
# Only that folder, so that a cross build does not see the rest of the host's headers.
file(COPY ${SPIRV_HEADERS_DIR}/spirv DESTINATION ${PROJECT_BINARY_DIR}/spirv-headers FILES_MATCHING PATTERN "*.h")

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
add_library(swizzle_objects OBJECT ${library_sources})
target_include_directories(swizzle_objects PUBLIC include src)
target_include_directories(swizzle_objects SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/spirv-headers)

add_library(swizzle_static STATIC $<TARGET_OBJECTS:swizzle_objects>)
add_library(swizzle_shared SHARED $<TARGET_OBJECTS:swizzle_objects>)
foreach(library swizzle_static swizzle_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME swizzle)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE m)
endforeach()

foreach(folder tools/r700 tools)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
if(SWIZZLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SWIZZLE_BENCH)
  add_subdirectory(bench)
endif()
