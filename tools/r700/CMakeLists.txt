# The simulator. It takes the tables of operations and the decoder from the library, and nothing else.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(r700 STATIC ${sources})
target_include_directories(r700 PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(r700 PUBLIC swizzle_static m)
