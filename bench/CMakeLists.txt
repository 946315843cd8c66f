find_package(Threads REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

# One timing loop, and a program for each thing that it can time.
foreach(engine process shaderc swizzle mesa)
  add_executable(time_${engine} timer.c ${engine}_engine.c)
  target_compile_definitions(time_${engine} PRIVATE _GNU_SOURCE)
  target_link_libraries(time_${engine} PRIVATE Threads::Threads)
  set_target_properties(time_${engine} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endforeach()
target_link_libraries(time_shaderc PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(time_swizzle PRIVATE swizzle_static)
target_link_libraries(time_mesa PRIVATE OpenGL::OpenGL OpenGL::EGL)
