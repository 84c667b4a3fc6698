find_package(CLI11 CONFIG REQUIRED)
find_package(glfw3 3.3 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(Threads REQUIRED)
# Debian's library has the back ends compiled in, so their sources, which slim images strip, are not needed.
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui>=1.86 freetype2 fontconfig)

# What the tests and the benchmark use too. It sees only the library's public headers.
file(GLOB parts CONFIGURE_DEPENDS Messages.cpp scene/*.cpp graphics/*.cpp editing/*.cpp)
add_library(viewer_parts STATIC ${parts})
target_include_directories(viewer_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(viewer_parts PUBLIC inventor_cuda_headers GLEW::GLEW OpenGL::OpenGL OpenGL::EGL)

file(GLOB program CONFIGURE_DEPENDS *.cpp commands/*.cpp window/*.cpp panels/*.cpp)
list(REMOVE_ITEM program ${parts})
add_executable(ivcuda ${program})
target_link_libraries(ivcuda PRIVATE viewer_parts InventorCuda CLI11::CLI11 PkgConfig::IMGUI glfw Threads::Threads
                                     nlohmann_json::nlohmann_json)

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ivcuda PROPERTIES INSTALL_RPATH $ORIGIN/${libraries})
install(TARGETS ivcuda)

# The build folder is laid out as an installed copy is, so the program finds the examples in both by the same way.
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/InventorCuda)
set_property(SOURCE Examples.cpp PROPERTY COMPILE_DEFINITIONS EXAMPLES_FROM_PROGRAM="${examples}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/InventorCuda SYMBOLIC)

if(INVENTOR_CUDA_BUILD_PYTHON)
  add_subdirectory(python)
endif()
