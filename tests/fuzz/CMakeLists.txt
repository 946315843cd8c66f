# With SWIZZLE_FUZZ each target is a libFuzzer program. Without it, each replays the files that it is given.

find_library(SPIRV_TOOLS_LIBRARY NAMES SPIRV-Tools-shared SPIRV-Tools REQUIRED)

add_library(fuzz_support STATIC case.c check.c)
target_link_libraries(fuzz_support PUBLIC tools_common ${SPIRV_TOOLS_LIBRARY} stdc++ m)

foreach(target preprocess compile link gsh manifest)
  add_executable(fuzz_${target} fuzz_${target}.c $<$<NOT:$<BOOL:${SWIZZLE_FUZZ}>>:replay.c>)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_support)
  target_link_options(fuzz_${target} PRIVATE $<$<BOOL:${SWIZZLE_FUZZ}>:-fsanitize=fuzzer>)
endforeach()

if(SWIZZLE_FUZZ)
  target_sources(fuzz_compile PRIVATE mutate.c)
  target_sources(fuzz_link PRIVATE mutate.c)
else()
  add_library(fuzz_mutator OBJECT mutate.c) # so that it is compiled and linted in every build
  target_link_libraries(fuzz_mutator PRIVATE swizzle_static)
endif()

set(tools ${PROJECT_SOURCE_DIR}/tools)
add_library(manifest_reader OBJECT ${tools}/swizzle/manifest.c ${tools}/swizzle/options.c ${tools}/swizzle/plan.c
                                   ${tools}/common/support.c)
target_link_libraries(manifest_reader PRIVATE tools_common)
target_compile_definitions(manifest_reader PRIVATE exit=end_run calloc=calloc_for_run)
target_link_libraries(fuzz_manifest PRIVATE manifest_reader)
