# The library is built from objects that the tests link too, so that they can reach its hidden parts.

set(public_headers
    interop/ArrayView.h
    interop/Counters.h
    interop/Description.h
    interop/DeviceProperties.h
    interop/ElementType.h
    interop/Error.h
    interop/Export.h
    interop/Stream.h
    interop/Watch.h
    algorithms/reduce/Statistics.h
    inventor_cuda/core/ErrorSource.h
    inventor_cuda/core/Evaluation.h
    inventor_cuda/core/ExactField.h
    inventor_cuda/core/FieldInfo.h
    inventor_cuda/core/Fields.h
    inventor_cuda/core/SceneFileIo.h
    inventor_cuda/core/SoCuda.h
    inventor_cuda/core/SoCudaMonitor.h
    inventor_cuda/dataflow/Operation.h
    inventor_cuda/devices/SoCudaStream.h
    inventor_cuda/formats/FileFormat.h
    inventor_cuda/guards/SoCudaGuards.h
    inventor_cuda/kernels/SoCudaApi.h
    inventor_cuda/toolkit/rendering/SoCudaRenderer.h)

macro(inventor_cuda_class path summary)
  get_filename_component(class ${path} NAME)
  list(APPEND classes ${class})
  list(APPEND public_headers inventor_cuda/${path}.h)
  string(APPEND CLASS_INCLUDES "#include <inventor_cuda/${class}.h>\n")
  string(APPEND CLASS_ENTRIES "      initialized<${class}>(R\"summary(${summary})summary\"),\n")
endmacro()
include(inventor_cuda/Classes.cmake)
configure_file(inventor_cuda/core/ClassList.cpp.in ClassList.cpp @ONLY)

# Sources are in folders by role, and users include them all from one.
set(public_include_dir ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${public_include_dir}/inventor_cuda)
foreach(header IN LISTS public_headers)
  get_filename_component(name ${header} NAME)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${public_include_dir}/inventor_cuda/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/inventor_cuda/toolkit ${public_include_dir}/inventor_cuda/toolkit SYMBOLIC)

# The places where Open Inventor had these classes.
foreach(alias cuda/SoCuda cuda/SoCudaApi devices/SoBufferObject devices/SoCpuBufferObject devices/SoCudaBufferObject
              devices/SoCudaContext devices/SoCudaDevice devices/SoGLBufferObject)
  get_filename_component(name ${alias} NAME)
  file(CONFIGURE OUTPUT ${public_include_dir}/Inventor/${alias}.h CONTENT "#include <inventor_cuda/${name}.h>\n")
endforeach()

# An installed target has one rpath for the build folder too. To make room for another, CMake would end it with an empty
# entry, which stands for the current folder, where users keep what they have downloaded.
function(set_rpath target)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${ARGN})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # That leaves out libraries inside the project, such as an environment's.
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
    cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${prefix}" in_sources)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${prefix}" in_build)
    if(in_sources OR in_build)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${prefix}/lib)
    endif()
  endforeach()
  if(NOT CMAKE_SKIP_INSTALL_RPATH AND NOT CMAKE_CONFIGURATION_TYPES)
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  endif()
  # As a RUNPATH it yields to LD_LIBRARY_PATH, also where the compiler is conda's.
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags)
endfunction()

add_library(inventor_cuda_headers INTERFACE)
target_include_directories(inventor_cuda_headers INTERFACE ${public_include_dir})
target_link_libraries(inventor_cuda_headers INTERFACE Coin::Coin)

add_library(inventor_cuda_objects OBJECT ${PROJECT_BINARY_DIR}/ClassList.cpp)
file(GLOB python_sources RELATIVE ${PROJECT_SOURCE_DIR} inventor_cuda/python/*.cpp)
set_property(DIRECTORY APPEND PROPERTY SOURCES_IN_UNITS ${python_sources})
# Each unit takes the files that no earlier one has.
add_unit(inventor_cuda_objects filters.cu algorithms/median/*.cu algorithms/convolution/*.cu)
add_unit(inventor_cuda_objects transforms.cu algorithms/fft/*.cu algorithms/seismic/*.cu)
add_unit(inventor_cuda_objects pictures.cu algorithms/bricks/*.cu algorithms/color/*.cu algorithms/isosurface/*.cu algorithms/mesh/*.cu algorithms/pick/*.cu
         algorithms/points/*.cu algorithms/screen/*.cu algorithms/slice/*.cu algorithms/terrain/*.cu algorithms/triangles/*.cu algorithms/volume/*.cu)
# A fused multiplication would round in another way than the other device, or another place in a tile, does.
add_unit(inventor_cuda_objects segment.cu algorithms/segment/*.cu algorithms/restore/*.cu OPTIONS
         $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-ffp-contract=off> $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
add_unit(inventor_cuda_objects kernels.cu algorithms/*/*.cu)
# What reads and writes headers and source text, and touches no sample.
set(formats inventor_cuda/formats)
add_unit(inventor_cuda_objects headers.cpp ${formats}/AddedFormats.cpp ${formats}/Sink.cpp ${formats}/dicom/Stacks.cpp ${formats}/hdf5/Hdf5.cpp
         ${formats}/images/GeoTiff.cpp ${formats}/images/Ome.cpp ${formats}/io/ChildProcess.cpp ${formats}/io/FileNames.cpp
         ${formats}/io/OutputFile.cpp ${formats}/samples/Notes.cpp ${formats}/samples/Projection.cpp ${formats}/volumes/MetaImage.cpp ${formats}/volumes/Nrrd.cpp
         ${formats}/volumes/NrrdHeader.cpp ${formats}/zarr/M*.cpp ${formats}/zarr/Zarr.cpp algorithms/source/*.cpp algorithms/calculator/Builder.cpp
         algorithms/calculator/Functions.cpp algorithms/calculator/Parser.cpp algorithms/calculator/Tokens.cpp
         OPTIONS ${for_commands})
add_unit(inventor_cuda_objects formats.cpp ${formats}/*.cpp ${formats}/*/*.cpp OPTIONS ${for_loops} -ftree-vectorize
         $<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions>)
add_unit(inventor_cuda_objects drawing.cpp inventor_cuda/drawing/*.cpp inventor_cuda/shapes/*.cpp OPTIONS ${for_loops})
add_unit(inventor_cuda_objects dataflow.cpp inventor_cuda/dataflow/*.cpp inventor_cuda/core/Field*.cpp inventor_cuda/core/Memo.cpp
         OPTIONS ${for_loops})
# All of it is public.
add_unit(inventor_cuda_objects toolkit.cpp inventor_cuda/toolkit/*.cpp inventor_cuda/toolkit/*/*.cpp OPTIONS ${for_edits} -fvisibility=default)
add_unit(inventor_cuda_objects core.cpp inventor_cuda/buffers/*.cpp inventor_cuda/core/*.cpp inventor_cuda/scenes/*.cpp inventor_cuda/segment/*.cpp
         OPTIONS ${for_edits})
add_unit(inventor_cuda_objects nodes.cpp inventor_cuda/*/*.cpp OPTIONS ${for_commands})
add_unit(inventor_cuda_objects interop.cpp interop/*.cpp interop/*/*.cpp algorithms/*/cuda/*.cpp OPTIONS ${for_loops})
add_unit(inventor_cuda_objects algorithms.cpp algorithms/*/*.cpp)
target_include_directories(inventor_cuda_objects PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(inventor_cuda_objects PUBLIC inventor_cuda_headers fmt::fmt GLEW::GLEW OpenGL::OpenGL OpenGL::EGL OpenGL::GLX OpenMP::OpenMP_CXX format_libraries
                      late_libraries PRIVATE Eigen3::Eigen)
target_compile_definitions(inventor_cuda_objects PRIVATE INVENTOR_CUDA_VERSION="${PROJECT_VERSION}")
# Nobody reads errno or traps a floating-point exception, and allowing for either keeps loops from being vectorised.
target_compile_options(inventor_cuda_objects PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-fopenmp,-fno-math-errno>")
if(HAS_CUDA)
  target_compile_definitions(inventor_cuda_objects PUBLIC INVENTOR_CUDA_HAS_CUDA PRIVATE OLDEST_BUILT_CAPABILITY=${oldest_capability})
  target_link_libraries(inventor_cuda_objects PUBLIC CUDA::cudart_static)
endif()
if(INVENTOR_CUDA_WITH_FFTW)
  target_compile_definitions(inventor_cuda_objects PUBLIC INVENTOR_CUDA_HAS_FFTW)
endif()

add_library(InventorCuda SHARED)
add_library(InventorCuda::InventorCuda ALIAS InventorCuda)
target_link_libraries(InventorCuda PUBLIC Coin::Coin PRIVATE $<BUILD_INTERFACE:inventor_cuda_objects>)
target_include_directories(InventorCuda INTERFACE $<BUILD_INTERFACE:${public_include_dir}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(InventorCuda INTERFACE cxx_std_20)
# A host program may have a CUDA runtime of its own, which must not be mixed with ours.
target_link_options(InventorCuda PRIVATE LINKER:--exclude-libs,ALL)
# Coin unloads its plug-ins when it ends, while our threads and its own callbacks still point into them.
target_link_options(InventorCuda PRIVATE LINKER:-z,nodelete)
# A minor release adds fields to classes, which changes their size.
set(soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(InventorCuda PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${soversion})
set_rpath(InventorCuda ${late_folders})

# For a class that it does not know, Coin loads libCLASS.so.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
foreach(class IN LISTS classes)
  file(CREATE_LINK libInventorCuda.so.${soversion} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${class}.so SYMBOLIC)
  list(APPEND plugin_links ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${class}.so)
endforeach()
