find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT DLPACK_INCLUDE_DIR)
  message(FATAL_ERROR "The Python package needs dlpack/dlpack.h, which Debian has in libdlpack-dev")
endif()

set(package ${PROJECT_BINARY_DIR}/python/inventor_cuda)
add_library(python_native MODULE)
add_unit(python_native native.cpp *.cpp)
target_include_directories(python_native PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(python_native SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
target_link_libraries(python_native PRIVATE InventorCuda fmt::fmt Python::Module)
target_link_options(python_native PRIVATE LINKER:--exclude-libs,ALL)
# The stable ABI of 3.9, so that one build serves every later Python.
target_compile_definitions(python_native PRIVATE Py_LIMITED_API=0x03090000)
set_target_properties(python_native PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})

if(SKBUILD)
  add_custom_command(TARGET python_native POST_BUILD
                     COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package})
  install(TARGETS python_native DESTINATION .)
  install(FILES ${package}/nodes.pyi DESTINATION .)
else()
  # With BUILD/python on PYTHONPATH the package runs from the checkout.
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS inventor_cuda/*.py)
  foreach(file IN LISTS modules ITEMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
