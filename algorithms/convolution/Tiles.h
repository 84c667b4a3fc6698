#pragma once

#include "algorithms/convolution/Convolution.h"

/// The FFT method on a GPU for a kernel that is flat in z and much smaller than a block's shared memory.
namespace inventor_cuda::algorithms {

/// The side of the tiles that suit the task, or 0 if none does.
int tileSideFor(const DeviceProperties& device, const Convolution& task);

void convolveInTiles(Stream stream, const Convolution& task, int side, const ArrayView& result,
                     ConvolutionWorkspace& workspace);

}  // namespace inventor_cuda::algorithms
