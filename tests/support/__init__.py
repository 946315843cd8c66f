"""Real drivers for tests: OpenGL on llvmpipe, and Vulkan on lavapipe."""
