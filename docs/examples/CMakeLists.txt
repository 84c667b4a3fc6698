# A project of its own, as yours would be:  cmake -S docs/examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.24)
project(InventorCudaExamples LANGUAGES CXX)

if(NOT TARGET InventorCuda::InventorCuda)
  find_package(InventorCuda REQUIRED)
endif()
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
set(CMAKE_CXX_STANDARD 20)
enable_testing()

# The programs load this module where there is a GPU. They need nothing else of CUDA's.
find_program(NVCC NAMES ${CMAKE_CUDA_COMPILER} nvcc PATHS /usr/local/cuda/bin)
set(module ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
if(NVCC)
  add_custom_command(OUTPUT ${module} DEPENDS kernels.cu kernel_bodies.h
                     COMMAND ${NVCC} -fatbin ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${module})
  add_custom_target(example_kernels ALL DEPENDS ${module})
endif()

function(add_example name expected_output)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE InventorCuda::InventorCuda OpenGL::OpenGL OpenGL::EGL)
  add_test(NAME auto/examples/${name} COMMAND ${name})
  set_tests_properties(auto/examples/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected_output}\n$"
                                                        FAIL_REGULAR_EXPRESSION "Coin error|Sanitizer")
endfunction()

add_example(first_program "^largest: 9\nlargest: 12")
add_example(picture "hit: yes")
add_example(own_node "^sum: 6\nsum: 60")
add_example(own_kernel "lit: 32\nlit: 16\nbytes to the host: 0")
add_example(buffers "^filled: 24\nmapped: 31\nwrapped: 3\nthread: 8")
add_example(from_open_inventor "^2 4 6 8")
add_example(from_managed_cuda "^sum: 4200\nmisaligned: invalid value")
add_example(from_raytrix "^chose .*, with [0-9]+ MiB free")
add_example(from_taps "^scaled: 6\nno error")
add_example(from_labview "^first bin: 10\nno error")

# tests/viewer/test_plugin.py loads it.
add_library(own_plugin MODULE own_plugin.cpp)
target_link_libraries(own_plugin PRIVATE InventorCuda::InventorCuda)

# tests/inventor_cuda/HostsTest.cpp runs these two.
find_package(Coin CONFIG REQUIRED)
add_executable(plain_coin plain_coin.cpp)
target_link_libraries(plain_coin PRIVATE Coin::Coin OpenGL::OpenGL OpenGL::EGL)

find_package(SoQt CONFIG QUIET)
if(SoQt_FOUND)
  add_executable(soqt_views soqt_views.cpp)
  target_link_libraries(soqt_views PRIVATE InventorCuda::InventorCuda SoQt::SoQt)
endif()
