find_package(Catch2 CONFIG REQUIRED)
find_package(X11 REQUIRED)

set(INVENTOR_CUDA_TEST_FILES */*Test.cpp CACHE STRING "The pattern of the test files to build")

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${INVENTOR_CUDA_TEST_FILES})
if(NOT HAS_CUDA)
  list(FILTER tests EXCLUDE REGEX "RuntimeCudaTest")  # It calls CUDA itself.
endif()
# Catch2 2 compiles itself into the first, and the second embeds files.
add_executable(inventor_cuda_tests support/Main.cpp support/TestKernels.cpp)
add_unit(inventor_cuda_tests support.cpp support/*.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  set(files ${tests})
  list(FILTER files INCLUDE REGEX ^${folder}/)
  add_unit(inventor_cuda_tests ${folder}.cpp ${files})
endforeach()
target_link_libraries(inventor_cuda_tests PRIVATE inventor_cuda_objects viewer_parts Catch2::Catch2 TIFF::TIFF X11::X11
                                                  nlohmann_json::nlohmann_json)
# Optimising the tests would cost more time than it saves.
target_compile_options(inventor_cuda_tests PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-Og>)
# Catch2's macros use __COUNTER__.
target_compile_options(inventor_cuda_tests PRIVATE
    $<$<AND:$<CXX_COMPILER_ID:Clang>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,22>>:-Wno-c2y-extensions>)
if(NOT tests STREQUAL inventor_cuda/ThreadsTest.cpp)
  add_dependencies(inventor_cuda_tests ivcuda)
endif()

if(HAS_CUDA)
  target_link_libraries(inventor_cuda_tests PRIVATE CUDA::cufft)
  # The application's kernels, in the three forms of a module, which support/TestKernels.cpp embeds.
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  string(REGEX MATCH "^[0-9]+" capability ${architecture})
  set(cubin_target native)
  if(capability)
    set(cubin_target sm_${capability})
  endif()
  foreach(form cubin fatbin ptx)
    set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/support/TestKernels.cu)
    add_custom_command(OUTPUT kernels.${form} DEPENDS ${kernels}
                       COMMAND ${CMAKE_CUDA_COMPILER} -${form} -arch=$<IF:$<STREQUAL:${form},cubin>,${cubin_target},sm_75>
                               ${kernels} -o kernels.${form})
    set_property(SOURCE support/TestKernels.cpp APPEND PROPERTY OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/kernels.${form})
  endforeach()
  set_property(SOURCE support/TestKernels.cpp PROPERTY COMPILE_DEFINITIONS
               MODULE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" CUBIN_CAPABILITY=0${capability}.0)
endif()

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
    # A large case asks what memory is free, and windows on a given display would take each other's keys.
    file(STRINGS ${test} exclusive REGEX "\\[large\\]")
    if(exclusive)
      set_property(TEST ${device}/${name} APPEND PROPERTY RESOURCE_LOCK memory)
    endif()
    if(file MATCHES "^(Window|Hosts)")
      set_property(TEST ${device}/${name} APPEND PROPERTY RESOURCE_LOCK display)
    endif()
  endforeach()
endforeach()

# A kernel's fault disturbs all that uses the GPU.
if(TEST cuda/inventor_cuda/LostDeviceCuda)
  set_tests_properties(cuda/inventor_cuda/LostDeviceCuda PROPERTIES RUN_SERIAL ON)
endif()

add_subdirectory(fuzz)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
if(TARGET soqt_views)
  target_compile_definitions(inventor_cuda_tests PRIVATE HAS_SOQT)
endif()
if(HAS_CUDA)
  add_subdirectory(benchmark)
endif()
