include("${CMAKE_CURRENT_LIST_DIR}/SwizzleTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/SwizzleShaders.cmake")
