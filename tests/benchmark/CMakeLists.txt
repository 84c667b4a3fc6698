find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_executable(inventor_cuda_benchmark ${sources} ../support/TestScene.cpp)
target_link_libraries(inventor_cuda_benchmark PRIVATE inventor_cuda_objects viewer_parts CLI11::CLI11 CUDA::cufft)
