# Sets HAS_CUDA, and enables the language if there is a toolkit.

set(HAS_CUDA OFF)
if(INVENTOR_CUDA_WITH_CUDA)
  # NVIDIA's installer leaves nvcc off the PATH.
  if(NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  endif()
  find_package(CUDAToolkit 12.4 QUIET)
  if(CUDAToolkit_FOUND AND (CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
    set(HAS_CUDA ON)
  endif()
endif()

if(NOT HAS_CUDA)
  message(STATUS "InventorCuda: building for the CPU only, without a CUDA toolkit of version 12.4 or later")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --list-gpus RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  # With no GPU to ask, build for Turing: its PTX runs on every later card.
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "CUDA architectures")
  else()
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "CUDA architectures")
  endif()
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # It does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
message(STATUS "InventorCuda: building with CUDA ${CUDAToolkit_VERSION} for architectures ${CMAKE_CUDA_ARCHITECTURES}")
