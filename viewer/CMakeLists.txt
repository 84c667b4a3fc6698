find_package(CLI11 CONFIG REQUIRED)
find_package(glfw3 3.3 CONFIG REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(Threads REQUIRED)
# Debian's library has the back ends compiled in, so their sources, which slim images strip, are not needed.
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui>=1.86 freetype2 fontconfig)

# What the tests and the benchmark use too. It sees only the library's public headers.
file(GLOB parts CONFIGURE_DEPENDS Messages.cpp scene/*.cpp graphics/*.cpp editing/*.cpp)
add_library(viewer_parts STATIC ${parts})
target_include_directories(viewer_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(viewer_parts PUBLIC inventor_cuda_headers GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)

file(GLOB windowed CONFIGURE_DEPENDS commands/View.cpp commands/WindowCommands.cpp window/*.cpp panels/*.cpp)
file(GLOB program CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(REMOVE_ITEM program ${parts} ${windowed})
add_executable(ivcuda ${program})
target_link_libraries(ivcuda PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,viewer_parts> InventorCuda CLI11::CLI11 Threads::Threads
                                     nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ivcuda PROPERTIES ENABLE_EXPORTS ON INSTALL_RPATH $ORIGIN/${libraries})
install(TARGETS ivcuda)

# WindowModule.h says why. It takes the parts from the program, so that their state exists once.
add_library(ivcuda_window MODULE ${windowed})
target_include_directories(ivcuda_window PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ivcuda_window PRIVATE InventorCuda GLEW::GLEW OpenGL::OpenGL PkgConfig::IMGUI glfw Threads::Threads
                                            nlohmann_json::nlohmann_json)
set_target_properties(viewer_parts ivcuda ivcuda_window PROPERTIES CXX_VISIBILITY_PRESET default)
add_dependencies(ivcuda ivcuda_window)

set(module_folder ../lib/ivcuda)
cmake_path(SET installed_module_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/${module_folder})
set_target_properties(ivcuda_window PROPERTIES OUTPUT_NAME window PREFIX "" INSTALL_RPATH $ORIGIN/../../bin/${libraries}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${module_folder})
set_property(SOURCE WindowModule.cpp PROPERTY COMPILE_DEFINITIONS WINDOW_MODULE_FROM_PROGRAM="${module_folder}/window.so")
install(TARGETS ivcuda_window DESTINATION ${installed_module_folder})

# The build folder is laid out as an installed copy is, so the program finds the examples in both by the same way.
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/InventorCuda)
set_property(SOURCE Examples.cpp PROPERTY COMPILE_DEFINITIONS EXAMPLES_FROM_PROGRAM="${examples}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/InventorCuda SYMBOLIC)

if(INVENTOR_CUDA_BUILD_PYTHON)
  add_subdirectory(python)
endif()
