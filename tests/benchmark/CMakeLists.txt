find_package(CLI11 CONFIG REQUIRED)

add_executable(inventor_cuda_benchmark)
add_unit(inventor_cuda_benchmark benchmark.cpp *.cpp ../support/TestScene.cpp)
add_unit(inventor_cuda_benchmark baselines.cu *.cu)
target_link_libraries(inventor_cuda_benchmark PRIVATE inventor_cuda_objects viewer_parts CLI11::CLI11 CUDA::cufft)
