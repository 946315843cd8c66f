# Each tests/unit/test_*.c is a cmocka program, and each tests/*/test_*.py a unittest module.

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
# The other C files there are helpers that any unit test may use.
file(GLOB unit_helpers CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_helpers EXCLUDE REGEX "/test_[^/]*$")

function(swizzle_test_target name)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${name} PRIVATE swizzle_static ${CMOCKA_LIBRARY} m)
endfunction()

if(unit_helpers)
  add_library(unit_helpers STATIC ${unit_helpers})
  swizzle_test_target(unit_helpers)
endif()

foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:unit_helpers>)
  swizzle_test_target(${name})
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

file(GLOB python_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.py)
foreach(source IN LISTS python_tests)
  string(REGEX REPLACE "\\.py$" "" name ${source})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest tests/${source}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SWIZZLE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 600)
endforeach()

# A folder that needs programs of its own builds them itself.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS folders)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The examples are built too, so that they meet the same warnings and lint as the rest.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
