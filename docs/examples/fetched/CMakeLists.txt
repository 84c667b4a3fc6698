# Builds InventorCuda from its git repository:  cmake -S docs/examples/fetched -B build-fetched -DURL=... -DTAG=main
cmake_minimum_required(VERSION 3.24)
project(FetchedInventorCuda LANGUAGES CXX)

include(FetchContent)
option(INVENTOR_CUDA_BUILD_VIEWER "Build ivcuda too" OFF)
FetchContent_Declare(InventorCuda GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(InventorCuda)

add_executable(my_program ../first_program.cpp)
target_link_libraries(my_program PRIVATE InventorCuda::InventorCuda)
