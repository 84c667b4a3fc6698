# Some kernels are compiled when they are first used, for the sizes at hand. KernelTexts.h has their sources as text.

set(kernel_texts "")

# kernel_text(NAME FILE...) declares kernel_texts::NAME. NVRTC has no headers, so the files follow one another.
function(kernel_text name)
  set(text "")
  foreach(file core/ForNvrtc.cuh core/Portable.h ${ARGN})
    set(path ${PROJECT_SOURCE_DIR}/algorithms/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} part)
    string(REGEX REPLACE "#(include|pragma once)[^\n]*\n" "" part "${part}")
    string(APPEND text "${part}")
  endforeach()
  set(kernel_texts "${kernel_texts}inline constexpr const char* ${name} = R\"kernel(${text})kernel\";\n" PARENT_SCOPE)
endfunction()

kernel_text(lines core/Boundary.h core/Complex.h fft/RadialGain.h fft/LinePass.h fft/cuda/Butterfly.cuh fft/cuda/LineKernel.cuh)
kernel_text(volume core/Boundary.h convolution/cuda/VolumeKernel.cuh)

file(CONFIGURE OUTPUT generated/KernelTexts.h
     CONTENT "#pragma once\n\nnamespace inventor_cuda::kernel_texts {\n@kernel_texts@}  // namespace inventor_cuda::kernel_texts\n" @ONLY)
