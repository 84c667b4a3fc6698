# The program that reads HDF5 for the library, which does not link libhdf5. formats/io/ChildProcess.h says why.

# CMake's own module needs the language C, and not every libhdf5 comes with a file for pkg-config.
find_path(LIBHDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(LIBHDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR REQUIRED)

add_executable(inventor_cuda_read_hdf5 inventor_cuda/formats/hdf5/child/Main.cpp)
target_include_directories(inventor_cuda_read_hdf5 PRIVATE ${PROJECT_SOURCE_DIR} ${public_include_dir})
target_include_directories(inventor_cuda_read_hdf5 SYSTEM PRIVATE ${LIBHDF5_INCLUDE_DIR} ${ZLIB_INCLUDE_DIRS})
target_link_libraries(inventor_cuda_read_hdf5 PRIVATE ${LIBHDF5_LIBRARY} ${CMAKE_DL_LIBS} -pthread)
target_compile_options(inventor_cuda_read_hdf5 PRIVATE -pthread ${for_commands})
# libhdf5 is to call its inflateEnd().
set_target_properties(inventor_cuda_read_hdf5 PROPERTIES OUTPUT_NAME read-hdf5 ENABLE_EXPORTS ON
                      RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:InventorCuda>/InventorCuda)
set_rpath(inventor_cuda_read_hdf5)
add_dependencies(InventorCuda inventor_cuda_read_hdf5)
install(TARGETS inventor_cuda_read_hdf5 DESTINATION ${CMAKE_INSTALL_LIBDIR}/InventorCuda)
