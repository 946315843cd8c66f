# The simulator. It takes the tables of operations and the decoder from the library, and nothing else.
add_library(r700_objects OBJECT alu.c control.c draw.c fetch.c format.c group_rules.c machine.c raster.c rules.c texture.c)
target_include_directories(r700_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(r700_objects PROPERTIES C_VISIBILITY_PRESET default)

add_library(r700 STATIC)
target_link_libraries(r700 PUBLIC r700_objects swizzle_static m)
