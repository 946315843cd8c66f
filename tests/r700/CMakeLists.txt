add_executable(test_simulator test_simulator.c)
target_link_libraries(test_simulator PRIVATE r700)
swizzle_test_target(test_simulator)
add_test(NAME r700/test_simulator COMMAND test_simulator)

# The rest is loaded into programs that have no sanitizers.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
set(CMAKE_C_VISIBILITY_PRESET default)

file(GLOB simulator_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/r700/*.c)
add_library(r700_simulator SHARED ${simulator_sources} ${PROJECT_SOURCE_DIR}/src/back/r600/decode.c
                                  ${PROJECT_SOURCE_DIR}/src/back/r600/isa.c)
target_include_directories(r700_simulator PUBLIC $<TARGET_PROPERTY:r700,INCLUDE_DIRECTORIES>)
target_link_libraries(r700_simulator PRIVATE m)

find_path(LIBDRM_DIR radeon_drm.h PATH_SUFFIXES libdrm REQUIRED)
add_library(r700_radeon MODULE radeon_commands.c radeon_kernel.c)
target_include_directories(r700_radeon SYSTEM PRIVATE ${LIBDRM_DIR})
target_link_libraries(r700_radeon PRIVATE r700_simulator)
