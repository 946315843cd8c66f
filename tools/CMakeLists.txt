find_package(Threads REQUIRED)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c)
add_library(tools_common STATIC ${common_sources})
target_include_directories(tools_common PUBLIC .)
target_compile_definitions(tools_common PUBLIC _GNU_SOURCE)
target_link_libraries(tools_common PUBLIC swizzle_static Threads::Threads)

# Loading shared libraries would take longer than compiling a typical shader.
function(swizzle_command name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE tools_common ${ARGN})
  if(NOT SWIZZLE_SANITIZE)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()

swizzle_command(swizzle swizzle)
