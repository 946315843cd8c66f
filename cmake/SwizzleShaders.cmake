# swizzle_add_shaders(<name> [SOURCES] <file>... [TARGET <swizzle target>] [DEFINES <NAME[=VALUE]>...]
#                     [INCLUDE_DIRECTORIES <folder>...] [OPTIONS <option>...] [OUTPUT_DIRECTORY <folder>] [C_ARRAY])
#
# Compiles each file at build time, and again when it or a file that it includes changes. <name> is a target that needs
# the shaders, or else a new one that is built by default. sub/sky.frag becomes sub/sky.frag.spv in the output folder,
# which is the current binary folder unless given. With C_ARRAY it becomes sub/sky.frag.spv.h, which defines
# sky_frag_spv, and that folder goes on the target's include path.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(swizzle_add_shaders name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "C_ARRAY" "TARGET;OUTPUT_DIRECTORY"
                        "SOURCES;DEFINES;INCLUDE_DIRECTORIES;OPTIONS")
  set(sources ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  if(NOT sources)
    message(FATAL_ERROR "swizzle_add_shaders(${name}) was given no sources")
  endif()
  if(NOT arg_TARGET)
    set(arg_TARGET vulkan1.0)
  endif()
  set(folder "${arg_OUTPUT_DIRECTORY}")
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  string(REGEX REPLACE "^(vulkan.*|opengl)$" "spv" extension ${arg_TARGET})
  string(REGEX REPLACE "^(gl|es)sl.*" "glsl" extension ${extension})
  string(REGEX REPLACE "^r[67]00$" "bin" extension ${extension})
  string(REPLACE "gx2" "gsh" extension ${extension})
  list(TRANSFORM arg_DEFINES PREPEND -D)
  set(options --target ${arg_TARGET} ${arg_DEFINES} ${arg_OPTIONS})
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include)
    list(APPEND options "-I${include}")
  endforeach()
  if(arg_C_ARRAY)
    list(APPEND options --c-array)
    string(APPEND extension .h)
  endif()

  set(outputs)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
    if(relative MATCHES "^\\.\\./")
      cmake_path(GET source FILENAME relative)
    endif()
    cmake_path(APPEND folder "${relative}.${extension}" OUTPUT_VARIABLE output)
    cmake_path(GET output PARENT_PATH parent)
    file(MAKE_DIRECTORY "${parent}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND Swizzle::command compile ${options} "${source}" -o "${output}" -MF "${output}.d"
      DEPENDS "${source}" Swizzle::command
      DEPFILE "${output}.d"
      COMMENT "Compiling shader ${relative}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()

  if(NOT TARGET ${name})
    add_custom_target(${name} ALL DEPENDS ${outputs})
    return()
  endif()
  target_sources(${name} PRIVATE ${outputs})
  if(arg_C_ARRAY)
    target_include_directories(${name} PRIVATE "${folder}")
  endif()
endfunction()

cmake_policy(POP)
