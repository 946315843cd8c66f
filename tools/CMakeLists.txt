find_package(Threads REQUIRED)

file(GLOB common_sources CONFIGURE_DEPENDS common/*.c compat/*.c)
add_library(tools_common STATIC ${common_sources})
target_include_directories(tools_common PUBLIC .)
target_compile_definitions(tools_common PUBLIC _GNU_SOURCE)
target_link_libraries(tools_common PUBLIC swizzle_static Threads::Threads)

# Loading shared libraries would take longer than compiling a typical shader.
function(swizzle_command name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/render[^/]*$")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE tools_common)
  if(NOT SWIZZLE_SANITIZE)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_link_options(${name} PRIVATE -static)
  endif()
endfunction()

swizzle_command(swizzle swizzle)
set_target_properties(swizzle PROPERTIES EXPORT_NAME command)
add_executable(Swizzle::command ALIAS swizzle)

# A project that only compiles shaders, or a cross build, should not need libpng.
find_library(PNG_ARCHIVE libpng.a)
find_library(ZLIB_ARCHIVE libz.a)
if(PNG_ARCHIVE AND ZLIB_ARCHIVE)
  file(GLOB render_sources CONFIGURE_DEPENDS swizzle/render*.c)
  target_sources(swizzle PRIVATE ${render_sources})
  target_link_libraries(swizzle PRIVATE r700 ${PNG_ARCHIVE} ${ZLIB_ARCHIVE} m)
  target_compile_definitions(swizzle PRIVATE HAS_RENDER)
else()
  message(STATUS "Without libpng.a and libz.a, `swizzle render` is left out")
endif()

if(NOT SWIZZLE_DROP_INS)
  return()
endif()

swizzle_command(glslc glslc)
swizzle_command(glslangValidator glslang)

# shaderc's ABI, under both the names that programs link it by. Its prototypes are in shaderc's own header.
add_library(shaderc_objects OBJECT shaderc/compile.c shaderc/options.c)
target_link_libraries(shaderc_objects PUBLIC tools_common)
target_compile_options(shaderc_objects PRIVATE -Wno-missing-prototypes)
foreach(library shaderc shaderc_shared)
  add_library(${library} SHARED)
  target_link_libraries(${library} PRIVATE shaderc_objects)
  target_link_options(${library} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${library} PROPERTIES SOVERSION 1)
endforeach()
