set(decoder ${PROJECT_SOURCE_DIR}/src/back/r600/decode.c ${PROJECT_SOURCE_DIR}/src/back/r600/isa.c)

# These two are loaded into programs that have no sanitizers.
if(NOT SWIZZLE_SANITIZE)
  add_library(r700_simulator MODULE ${decoder})
  target_link_libraries(r700_simulator PRIVATE r700_objects m)

  find_path(LIBDRM_DIR radeon_drm.h PATH_SUFFIXES libdrm)
  if(LIBDRM_DIR)
    add_library(r700_radeon MODULE radeon_commands.c radeon_kernel.c ${decoder})
    set_target_properties(r700_radeon PROPERTIES C_VISIBILITY_PRESET default)
    target_include_directories(r700_radeon SYSTEM PRIVATE ${LIBDRM_DIR})
    target_link_libraries(r700_radeon PRIVATE r700_objects m)
  endif()
endif()
