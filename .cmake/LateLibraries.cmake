# The libraries that interop/LateLibrary.h loads on first use. This gives what linking them would have given besides:
# the target late_libraries has their headers and Sonames.h, late_folders is for rpaths, and late_files for packages.

add_library(late_libraries INTERFACE IMPORTED)
set(late_files "")
set(late_folders "")
set(sonames "")

# late_library(NAME FILE [HEADER_FOLDER...]) declares sonames::NAME.
function(late_library name file)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_READELF} --dynamic ${file} OUTPUT_VARIABLE section ERROR_QUIET)
  if(NOT section MATCHES "soname: \\[([^\n]+)\\]")
    message(FATAL_ERROR "InventorCuda needs ${name} as a shared library, and ${CMAKE_READELF} finds no soname in ${file}")
  endif()
  set(soname ${CMAKE_MATCH_1})
  set(sonames "${sonames}inline constexpr const char* ${name} = \"${soname}\";\n" PARENT_SCOPE)
  # An upgrade may change the soname along with the headers.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  target_include_directories(late_libraries INTERFACE ${ARGN})

  get_filename_component(folder ${file} DIRECTORY)
  set(late_files ${late_files} ${folder}/${soname} PARENT_SCOPE)
  if(NOT folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES AND NOT folder MATCHES "^(/usr)?/lib/${CMAKE_LIBRARY_ARCHITECTURE}$")
    set(late_folders ${late_folders} ${folder} PARENT_SCOPE)
  endif()
endfunction()

macro(late_library_of_target name target)
  get_target_property(late_file ${target} LOCATION)
  get_target_property(late_headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
  late_library(${name} ${late_file} ${late_headers})
endmacro()

late_library_of_target(bzip2 BZip2::BZip2)
late_library_of_target(jpeg JPEG::JPEG)
late_library_of_target(tiff TIFF::TIFF)
late_library(blosc ${BLOSC_LIBRARY} ${BLOSC_INCLUDE_DIR})
late_library(zstd ${ZSTD_LIBRARY} ${ZSTD_INCLUDE_DIR})
late_library(nifti ${NIFTI_LIBRARY} ${NIFTI_INCLUDE_DIR})
late_library(zip ${ZIP_LIBRARY} ${ZIP_INCLUDE_DIRS})
if(INVENTOR_CUDA_WITH_FFTW)
  late_library(fftw ${FFTW_LIBRARY} ${FFTW_INCLUDE_DIRS})
  late_library(fftwFloat ${FFTW_FLOAT_LIBRARY})
endif()
if(HAS_CUDA)
  late_library(cufft ${CUDA_cufft_LIBRARY})
  late_library(cublas ${CUDA_cublas_LIBRARY})
  late_library(nvrtc ${CUDA_nvrtc_LIBRARY})
endif()

file(CONFIGURE OUTPUT generated/Sonames.h
     CONTENT "#pragma once\n\nnamespace inventor_cuda::sonames {\n@sonames@}  // namespace inventor_cuda::sonames\n" @ONLY)
target_include_directories(late_libraries INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(late_libraries INTERFACE ${CMAKE_DL_LIBS})

# dlopen() searches the rpath of its caller, which in the tests is the program.
list(REMOVE_DUPLICATES late_folders)
list(APPEND CMAKE_BUILD_RPATH ${late_folders})
