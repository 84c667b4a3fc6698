# Most of a source's compile time goes into the same headers, five seconds of it under nvcc, so sources are compiled
# together. CMake's own unity builds leave out CUDA before 3.31, and their absolute paths defeat ccache in another clone.

# Only the algorithms repay -O3. Code that runs once for each edit or command compiles in half the time with less.
set(for_loops $<$<CONFIG:Release>:-O2>)
set(for_edits $<$<CONFIG:Release>:-O1>)
set(for_commands $<$<CONFIG:Release>:-Og>)

# g++ would stop to collect its garbage from 128 MiB on.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>--param=ggc-min-heapsize=786432)
endif()

# add_unit(TARGET UNIT PATTERN...) compiles as the file UNIT the sources that match, and that neither the target nor an earlier unit has.
# They are of one language, and their private names must differ. OPTIONS, at the end, are for their compiler.
function(add_unit target unit)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" OPTIONS)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${given_UNPARSED_ARGUMENTS})
  get_directory_property(taken SOURCES_IN_UNITS)
  get_property(own TARGET ${target} PROPERTY SOURCES)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  list(TRANSFORM own PREPEND ${folder}/)
  list(REMOVE_ITEM sources ${taken} ${own})
  set_property(DIRECTORY APPEND PROPERTY SOURCES_IN_UNITS ${sources})
  if(NOT HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "/cuda/")
  endif()
  string(REGEX MATCH "(^|;)(tests/)?algorithms/[^;]*$" of_algorithms "${sources}")

  if(INVENTOR_CUDA_UNITY_BUILD)
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN sources "" includes)
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/units/${unit})
    file(CONFIGURE OUTPUT ${sources} CONTENT "${includes}")
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    # g++ takes an included source for a header, whose classes should have no members of private types.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  else()
    list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  endif()
  # The linker keeps the first copy of an inline function, so the less optimised units go last.
  get_property(earlier TARGET ${target} PROPERTY SOURCES)
  if(given_OPTIONS MATCHES "-O[1g]")
    set_property(TARGET ${target} PROPERTY SOURCES ${earlier} ${sources})
  else()
    set_property(TARGET ${target} PROPERTY SOURCES ${sources} ${earlier})
  endif()
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${given_OPTIONS}")
  if(of_algorithms)
    set_source_files_properties(${sources} PROPERTIES COMPILE_FLAGS "${INVENTOR_CUDA_ALGORITHM_FLAGS}")
  endif()
  if(NOT HAS_CUDA)
    # Kernels are then compiled for the CPU alone.
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()
