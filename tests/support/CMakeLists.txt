find_package(Vulkan REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

add_executable(vulkan_runner vulkan_runner.c vulkan_pipeline.c vulkan_resources.c)
target_link_libraries(vulkan_runner PRIVATE Vulkan::Vulkan ${CJSON_LIBRARY})
set_target_properties(vulkan_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/support)
