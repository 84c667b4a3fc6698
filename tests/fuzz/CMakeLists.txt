option(INVENTOR_CUDA_BUILD_FUZZERS "Link the fuzz programs, which need clang" OFF)

# The linker hands the calls of this function to FileFuzzer.cpp.
set(find_named_file
    _ZN13inventor_cuda13findNamedFileERKNSt10filesystem7__cxx114pathERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE)
set_property(SOURCE FileFuzzer.cpp PROPERTY COMPILE_DEFINITIONS FIND_NAMED_FILE="${find_named_file}")
include_directories(${PROJECT_SOURCE_DIR} ${public_include_dir})

set(fuzzers Expression File Module Source)
if(NOT INVENTOR_CUDA_BUILD_FUZZERS)
  # Compiled all the same, so that they keep up with the parsers.
  list(TRANSFORM fuzzers APPEND Fuzzer.cpp)
  add_library(fuzzers OBJECT ${fuzzers})
  target_compile_options(fuzzers PRIVATE -O0)
  return()
endif()

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -g1 -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
                    -Wno-deprecated-declarations)
add_link_options(-fsanitize=fuzzer,${sanitizers})

# Only the parsers are built, and they need neither Coin nor CUDA.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB parsers CONFIGURE_DEPENDS ${root}/algorithms/calculator/*.cpp ${root}/algorithms/source/*.cpp ${root}/interop/*.cpp
     ${root}/algorithms/core/HostRows.cpp ${root}/algorithms/core/Matrices.cpp ${root}/inventor_cuda/formats/*.cpp ${root}/inventor_cuda/formats/*/*.cpp)
add_library(fuzzed_parsers STATIC ${parsers})
# The sanitizers keep its loops from being vectorised.
set_property(SOURCE ${root}/algorithms/calculator/HostOperations.cpp PROPERTY COMPILE_OPTIONS -Wno-pass-failed)
target_compile_definitions(fuzzed_parsers PRIVATE INVENTOR_CUDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(fuzzed_parsers PUBLIC fmt::fmt format_libraries Eigen3::Eigen OpenMP::OpenMP_CXX)

add_custom_target(fuzzers)
foreach(fuzzer IN LISTS fuzzers)
  string(TOLOWER fuzz_${fuzzer} program)
  add_executable(${program} ${fuzzer}Fuzzer.cpp)
  target_link_libraries(${program} PRIVATE fuzzed_parsers)
  add_dependencies(fuzzers ${program})
endforeach()
target_link_options(fuzz_file PRIVATE LINKER:--wrap=${find_named_file},--wrap=posix_memalign)
