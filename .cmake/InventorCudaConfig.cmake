include(CMakeFindDependencyMacro)
find_dependency(Coin 4.0 CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/InventorCudaTargets.cmake)
