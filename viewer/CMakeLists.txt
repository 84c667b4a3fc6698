find_package(CLI11 CONFIG REQUIRED)
find_package(glfw3 3.3 CONFIG REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(FONTS REQUIRED IMPORTED_TARGET freetype2 fontconfig)
# Dear ImGui has no build of its own, so each distribution packs it differently. Theirs have the back ends compiled in.
pkg_check_modules(IMGUI IMPORTED_TARGET imgui>=1.86)
if(IMGUI_FOUND)
  find_path(IMGUI_BACKENDS_DIR imgui_impl_glfw.h HINTS ${IMGUI_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
  target_include_directories(PkgConfig::IMGUI INTERFACE ${IMGUI_BACKENDS_DIR})
  set(imgui PkgConfig::IMGUI)
else()
  find_package(imgui CONFIG REQUIRED)
  set(imgui imgui::imgui)
endif()

# What the tests and the benchmark use too. It sees only the library's public headers.
add_library(viewer_parts STATIC)
add_unit(viewer_parts parts.cpp scene/*.cpp editing/*.cpp OPTIONS ${for_edits})
target_include_directories(viewer_parts PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(viewer_parts PUBLIC inventor_cuda_headers fmt::fmt GLEW::GLEW OpenGL::OpenGL)

add_library(ivcuda_window MODULE)
add_unit(ivcuda_window window.cpp commands/View.cpp window/*.cpp panels/*.cpp OPTIONS ${for_commands})

add_executable(ivcuda)
add_unit(ivcuda program.cpp *.cpp commands/*.cpp OPTIONS ${for_commands})
target_link_libraries(ivcuda PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,viewer_parts> InventorCuda CLI11::CLI11 Threads::Threads
                                     nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(ivcuda PROPERTIES ENABLE_EXPORTS ON)
set_rpath(ivcuda $ORIGIN/${libraries} $ORIGIN/../lib)
install(TARGETS ivcuda)

# WindowModule.h says why. It takes the parts from the program, so that their state exists once.
target_include_directories(ivcuda_window PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ivcuda_window PRIVATE InventorCuda fmt::fmt GLEW::GLEW OpenGL::OpenGL ${imgui} PkgConfig::FONTS glfw Threads::Threads
                                            nlohmann_json::nlohmann_json)
set_target_properties(viewer_parts ivcuda ivcuda_window PROPERTIES CXX_VISIBILITY_PRESET default)
add_dependencies(ivcuda ivcuda_window)

set(module_folder ../lib/ivcuda)
cmake_path(SET installed_module_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/${module_folder})
set_target_properties(ivcuda_window PROPERTIES OUTPUT_NAME window PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${module_folder})
set_rpath(ivcuda_window $ORIGIN/../../bin/${libraries})
target_compile_definitions(ivcuda PRIVATE WINDOW_MODULE_FROM_PROGRAM="${module_folder}/window.so")
install(TARGETS ivcuda_window DESTINATION ${installed_module_folder})

# The build folder is laid out as an installed copy is, so the program finds the examples in both by the same way.
file(RELATIVE_PATH examples ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/InventorCuda)
target_compile_definitions(ivcuda PRIVATE EXAMPLES_FROM_PROGRAM="${examples}")
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/InventorCuda SYMBOLIC)
