# Builds InventorCuda from its git repository:  cmake -S docs/examples/fetched -B build-fetched -DURL=... -DTAG=main
cmake_minimum_required(VERSION 3.24)
project(FetchedInventorCuda LANGUAGES CXX)

include(FetchContent)
set(INVENTOR_CUDA_BUILD_VIEWER OFF)
FetchContent_Declare(InventorCuda GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(InventorCuda)

add_executable(first_program ../first_program.cpp)
target_link_libraries(first_program PRIVATE InventorCuda::InventorCuda)
