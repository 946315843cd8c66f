# By itself, this is a project that includes Swizzle, for whichever host it is configured for.
cmake_minimum_required(VERSION 3.21)
project(SwizzleDigest LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(../.. swizzle EXCLUDE_FROM_ALL)
endif()

add_executable(digest digest.c)
target_link_libraries(digest PRIVATE Swizzle::swizzle)
set_target_properties(digest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
