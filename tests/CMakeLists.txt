find_package(Catch2 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(X11 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*Test.cpp)
add_executable(inventor_cuda_tests ${support} ${tests})
target_link_libraries(inventor_cuda_tests PRIVATE inventor_cuda_objects viewer_parts Catch2::Catch2 X11::X11
                                                  nlohmann_json::nlohmann_json)
# Optimising the tests would cost more time than it saves.
target_compile_options(inventor_cuda_tests PRIVATE -Og)
add_dependencies(inventor_cuda_tests ivcuda)

# Each file runs once on each device, or only on CUDA if its name ends in CudaTest.
foreach(test IN LISTS tests)
  get_filename_component(file ${test} NAME_WE)
  string(REPLACE "Test.cpp" "" name ${test})
  foreach(device cpu cuda)
    if(device STREQUAL "cpu" AND file MATCHES "CudaTest$")
      continue()
    endif()
    add_test(NAME ${device}/${name} COMMAND inventor_cuda_tests --device ${device} --filenames-as-tags "[#${file}]"
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${device}/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  endforeach()
endforeach()

add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
if(HAS_CUDA)
  add_subdirectory(benchmark)
endif()
