include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(exported swizzle_library swizzle_shared swizzle)
foreach(target IN LISTS exported)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT SwizzleTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endforeach()
install(FILES include/swizzle.h TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/swizzle RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Swizzle)
write_basic_package_version_file(SwizzleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT SwizzleTargets NAMESPACE Swizzle:: DESTINATION ${package_folder})
install(FILES cmake/SwizzleConfig.cmake cmake/SwizzleShaders.cmake ${PROJECT_BINARY_DIR}/SwizzleConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/swizzle.pc.in swizzle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/swizzle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(SWIZZLE_COMMANDS)
  install(FILES packaging/swizzle.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
          RENAME swizzle)
endif()

# The stand-ins have other tools' names, so they stay off the search paths unless that is asked for.
if(SWIZZLE_DROP_INS AND SWIZZLE_REPLACE_TOOLS)
  install(TARGETS glslc glslangValidator shaderc shaderc_shared)
elseif(SWIZZLE_DROP_INS)
  install(TARGETS glslc glslangValidator shaderc shaderc_shared
          RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/swizzle/bin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/swizzle/lib)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Swizzle project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS spirv-tools)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
