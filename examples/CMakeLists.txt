# A project that uses Swizzle. It builds by itself against an installed copy.
cmake_minimum_required(VERSION 3.21)
project(SwizzleExamples LANGUAGES C)

if(NOT TARGET Swizzle::swizzle)
  find_package(Swizzle REQUIRED)
endif()

add_executable(port port.c)
target_link_libraries(port PRIVATE Swizzle::swizzle)
swizzle_add_shaders(port SOURCES sky.frag C_ARRAY)
