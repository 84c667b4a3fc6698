# The programs that read files with libraries which the library itself does not link. formats/io/ChildProcess.h says why.

# add_reader(NAME FOLDER) builds read-NAME from the sources in inventor_cuda/formats/FOLDER/child.
function(add_reader name folder)
  set(target inventor_cuda_read_${name})
  add_executable(${target})
  add_unit(${target} read_${name}.cpp inventor_cuda/formats/${folder}/child/*.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${public_include_dir})
  target_link_libraries(${target} PRIVATE fmt::fmt ${CMAKE_DL_LIBS} -pthread)
  target_compile_options(${target} PRIVATE -pthread ${for_edits})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME read-${name} RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:InventorCuda>/InventorCuda)
  set_rpath(${target})
  add_dependencies(InventorCuda ${target})
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/InventorCuda)
endfunction()

# CMake's own module needs the language C, and not every libhdf5 comes with a file for pkg-config.
find_path(LIBHDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(LIBHDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR REQUIRED)
add_reader(hdf5 hdf5)
target_include_directories(inventor_cuda_read_hdf5 SYSTEM PRIVATE ${LIBHDF5_INCLUDE_DIR} ${ZLIB_INCLUDE_DIRS})
target_link_libraries(inventor_cuda_read_hdf5 PRIVATE ${LIBHDF5_LIBRARY})
# libhdf5 is to call its inflateEnd().
set_target_properties(inventor_cuda_read_hdf5 PROPERTIES ENABLE_EXPORTS ON)

# GDCM's own package file fails unless its tools and its bindings to VTK are installed too.
find_path(GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.2 gdcm-3.1 gdcm-3.0 REQUIRED)
add_reader(dicom dicom)
target_include_directories(inventor_cuda_read_dicom SYSTEM PRIVATE ${GDCM_INCLUDE_DIR})
# The libraries must be those of these headers. An environment may have another version of them, and no headers.
cmake_path(SET gdcm_prefix NORMALIZE ${GDCM_INCLUDE_DIR}/../..)
foreach(part MSFF DICT DSED Common)
  find_library(GDCM_${part}_LIBRARY gdcm${part} REQUIRED NO_DEFAULT_PATH PATHS ${GDCM_LIBRARY_DIR} ${gdcm_prefix}
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib)
  target_link_libraries(inventor_cuda_read_dicom PRIVATE ${GDCM_${part}_LIBRARY})
endforeach()
target_link_libraries(inventor_cuda_read_dicom PRIVATE ZLIB::ZLIB)

add_reader(laz points)
# It loads LASzip by name, which in an environment lies beside our library.
set_property(TARGET inventor_cuda_read_laz APPEND PROPERTY INSTALL_RPATH $ORIGIN/..)
