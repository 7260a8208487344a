add_library(gemmtune_settings INTERFACE)
target_include_directories(gemmtune_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(gemmtune_settings INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # g++ 12 sees overlaps in std::string that are not there.
                       $<$<CONFIG:>:-O2> # A parent project may name no build type.
  $<$<BOOL:${GEMMTUNE_WERROR}>:-Werror>)

# Makes the library gemmtune_NAME from a folder's sources. Further arguments are what it links to.
# Nearly all of a compiler's time goes into the libraries' headers, so the sources are compiled 20 at a time, and their
# private names must differ.
function(gemmtune_module name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|mpi_[a-z]+)\\.cpp$")
  add_library(gemmtune_${name} STATIC ${sources})
  set_target_properties(gemmtune_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
  target_link_libraries(gemmtune_${name} PUBLIC gemmtune_settings ${ARGN})
  set_property(GLOBAL APPEND PROPERTY GEMMTUNE_MODULES gemmtune_${name})
endfunction()
