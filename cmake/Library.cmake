# swizzle_library is libswizzle.a, and swizzle_shared is libswizzle.so.
# swizzle_static is the same code with its inner functions in reach, for the tests and the simulator.

find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH REQUIRED)
# Only that folder, so that a cross build does not see the rest of the host's headers.
file(COPY ${SPIRV_HEADERS_DIR}/spirv DESTINATION ${PROJECT_BINARY_DIR}/spirv-headers FILES_MATCHING PATTERN "*.h")

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
add_library(swizzle_objects OBJECT ${library_sources})
target_include_directories(swizzle_objects PUBLIC include src)
target_include_directories(swizzle_objects SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/spirv-headers)
# No exception passes through the library, so only a debugger needs tables to unwind it; -g and the sanitizers have them.
if(NOT SWIZZLE_SANITIZE AND NOT WIN32)
  target_compile_options(swizzle_objects PRIVATE -fno-asynchronous-unwind-tables)
endif()
set(inner_code $<TARGET_OBJECTS:swizzle_objects>)
set(public_code ${inner_code})

# The objects are first linked into one. Optimising across files then happens once for all the programs, and a host that
# links statically meets no name but swz_*.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND NOT SWIZZLE_SANITIZE)
  set(inner_code ${PROJECT_BINARY_DIR}/swizzle_inner.o)
  set(public_code ${PROJECT_BINARY_DIR}/swizzle.o)
  separate_arguments(link_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND link_flags --target=${CMAKE_C_COMPILER_TARGET})
  endif()
  if(SWIZZLE_LTO AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Padding before functions and jump targets is several per cent of this branchy code.
    target_compile_options(swizzle_objects PRIVATE -flto -fno-align-functions -fno-align-jumps -fno-align-labels)
    list(APPEND link_flags -flto=auto -flinker-output=nolto-rel)
  endif()
  add_custom_command(
    OUTPUT ${inner_code} ${public_code}
    COMMAND ${CMAKE_C_COMPILER} ${link_flags} -r -nostdlib -Wl,--force-group-allocation -o ${inner_code}
            $<TARGET_OBJECTS:swizzle_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${inner_code} ${public_code}
    DEPENDS swizzle_objects $<TARGET_OBJECTS:swizzle_objects>
    COMMENT "Linking the library's objects into one"
    COMMAND_EXPAND_LISTS VERBATIM)
endif()
add_custom_target(swizzle_code DEPENDS swizzle_objects ${inner_code})

function(swizzle_add_library name kind code)
  add_library(${name} ${kind} ${code})
  add_dependencies(${name} swizzle_code)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C ${ARGN})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PRIVATE m)
endfunction()

swizzle_add_library(swizzle_static STATIC "${inner_code}" OUTPUT_NAME swizzle_inner)
swizzle_add_library(swizzle_library STATIC "${public_code}" OUTPUT_NAME swizzle EXPORT_NAME swizzle)
add_library(Swizzle::swizzle ALIAS swizzle_library)

get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries)
  swizzle_add_library(swizzle_shared SHARED "${inner_code}" OUTPUT_NAME swizzle EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  add_library(Swizzle::shared ALIAS swizzle_shared)
endif()
