add_executable(test_shaderc test_shaderc.c)
target_link_libraries(test_shaderc PRIVATE shaderc_shared ${CMOCKA_LIBRARY})
add_test(NAME command/test_shaderc COMMAND test_shaderc)
