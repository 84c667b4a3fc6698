find_package(Coin 4.0 CONFIG REQUIRED)
find_package(Eigen3 3.3 CONFIG REQUIRED)
find_package(GLEW REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)

# For file formats. Debian's CMake packages of libzip and nifti_clib ask for programs that we do not need.
find_package(BZip2 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(ZIP REQUIRED libzip)
find_library(ZIP_LIBRARY zip HINTS ${ZIP_LIBDIR} REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
find_library(NIFTI_LIBRARY nifti2 REQUIRED)

if(INVENTOR_CUDA_WITH_FFTW)
  pkg_check_modules(FFTW REQUIRED fftw3 fftw3f)
  find_library(FFTW_LIBRARY fftw3 HINTS ${FFTW_fftw3_LIBDIR} REQUIRED)
  find_library(FFTW_FLOAT_LIBRARY fftw3f HINTS ${FFTW_fftw3f_LIBDIR} REQUIRED)
endif()

include(.cmake/LateLibraries.cmake)
# These two are linked, since every picture of ivcuda's needs them: for its file, or for the window's fonts.
add_library(format_libraries INTERFACE IMPORTED)
target_link_libraries(format_libraries INTERFACE PNG::PNG ZLIB::ZLIB late_libraries)
