# The one list of classes. Sources, installed headers, registration and `ivcuda nodes` all follow from it.
# Each line names FOLDER/CLASS, for CLASS.h and CLASS.cpp, and says what the class is for.

inventor_cuda_class(core/SoCudaNode "The base of all nodes that have an array")

inventor_cuda_class(devices/SoCudaDevice "Chooses a GPU or the CPU")
inventor_cuda_class(devices/SoCudaContext "A stream and a memory pool on a device")
inventor_cuda_class(buffers/SoBufferObject "The base of all nodes whose array the application fills")
inventor_cuda_class(buffers/SoCudaBufferObject "Device memory that the application or the scene file fills")
inventor_cuda_class(buffers/SoCpuBufferObject "Host memory, pinned or not, that the application fills")
inventor_cuda_class(buffers/SoGLBufferObject "An OpenGL buffer that kernels can write")
inventor_cuda_class(formats/SoCudaFile "An array from a file: an image, a volume, seismic traces, points or a mesh")

inventor_cuda_class(compute/SoCudaNoise "Uniform random values, the same on every device")
inventor_cuda_class(compute/SoCudaMemset "Fills a box of a new array or of a copy of the input")
inventor_cuda_class(compute/SoCudaFft "The forward or inverse Fourier transform")
inventor_cuda_class(compute/SoCudaFftFilter "A low, high or band filter in the frequency domain")
inventor_cuda_class(compute/SoCudaReduce "The sum, minimum, maximum, mean or deviation along an axis")
inventor_cuda_class(compute/SoCudaMatrixProduct "The matrix product of two arrays")
inventor_cuda_class(compute/SoCudaStatistics "An engine that drives ordinary fields with an array's statistics")

inventor_cuda_class(shapes/SoCudaColorMap "Turns values into colours")
inventor_cuda_class(shapes/SoCudaTexture2 "Textures the shapes after it with an array")
inventor_cuda_class(shapes/SoCudaMeshShape "The base of all shapes that kernels write the vertices of")
inventor_cuda_class(shapes/SoCudaHeightField "A lit surface whose heights are an array")
inventor_cuda_class(shapes/SoCudaShape "Points, lines, triangles or a grid from arrays")
