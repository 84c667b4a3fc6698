install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/InventorCuda FILES_MATCHING PATTERN *.iv PATTERN *.png)
if(SKBUILD)
  # A wheel cannot hold links, and would have the library three times.
  set_target_properties(InventorCuda PROPERTIES VERSION ${soversion})
  install(TARGETS InventorCuda LIBRARY NAMELINK_SKIP)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/InventorCuda)

install(TARGETS InventorCuda EXPORT InventorCudaTargets)
install(FILES ${plugin_links} TYPE LIB)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inventor_cuda)
install(DIRECTORY inventor_cuda/toolkit DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inventor_cuda FILES_MATCHING PATTERN *.h PATTERN SoCudaRenderer.h EXCLUDE)
install(DIRECTORY ${public_include_dir}/Inventor TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT InventorCudaTargets NAMESPACE InventorCuda:: DESTINATION ${package_dir})
write_basic_package_version_file(InventorCudaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES .cmake/InventorCudaConfig.cmake ${PROJECT_BINARY_DIR}/InventorCudaConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# Coin's own file has another name in each distribution.
get_target_property(coin_headers Coin::Coin INTERFACE_INCLUDE_DIRECTORIES)
list(GET coin_headers 0 coin_headers)
get_target_property(coin_library Coin::Coin LOCATION)
get_filename_component(coin_folder ${coin_library} DIRECTORY)
configure_file(.cmake/InventorCuda.pc.in InventorCuda.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/InventorCuda.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  include(.cmake/Debian.cmake)
endif()
