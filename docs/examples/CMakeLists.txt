# A project of its own, as yours would be:  cmake -S docs/examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.24)
project(InventorCudaExamples LANGUAGES CXX)

if(NOT TARGET InventorCuda::InventorCuda)
  find_package(InventorCuda REQUIRED)
endif()
enable_testing()

function(add_example name expected_output)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE InventorCuda::InventorCuda)
  add_test(NAME cpu/examples/${name} COMMAND ${name})
  set_tests_properties(cpu/examples/${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected_output}\n$")
endfunction()

add_example(first_program "largest: 9\nlargest: 12" first_program.cpp)
add_example(own_node "sum: 6\nsum: 60" own_node.cpp)
