include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/InventorCuda)

install(TARGETS InventorCuda EXPORT InventorCudaTargets)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inventor_cuda)
install(DIRECTORY ${public_include_dir}/Inventor TYPE INCLUDE)
install(EXPORT InventorCudaTargets NAMESPACE InventorCuda:: DESTINATION ${package_dir})
write_basic_package_version_file(InventorCudaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES .cmake/InventorCudaConfig.cmake ${PROJECT_BINARY_DIR}/InventorCudaConfigVersion.cmake DESTINATION ${package_dir})

install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/InventorCuda FILES_MATCHING PATTERN *.iv PATTERN *.png)
install(FILES LICENSE TYPE DOC)
