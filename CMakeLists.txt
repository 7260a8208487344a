cmake_minimum_required(VERSION 3.25)
project(gemmtune VERSION 3.0.0 LANGUAGES C CXX)

option(GEMMTUNE_TESTS "Build the tests" OFF)
option(GEMMTUNE_WERROR "Treat compiler warnings as errors" OFF)
set(GEMMTUNE_SANITIZE "" CACHE STRING "address (with clang) or thread (with g++), for scripts/sanitize")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/dependencies.cmake)
include(cmake/modules.cmake)
include(cmake/embed.cmake)
if(GEMMTUNE_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

# Each folder is a library that links only to folders above it.
gemmtune_module(support tuner/support fmt::fmt ${XXHASH_LIBRARY} Threads::Threads)
gemmtune_module(core tuner/core gemmtune_support)
gemmtune_module(space tuner/space gemmtune_core tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
file(GLOB sweep_files CONFIGURE_DEPENDS sweeps/*.csv)
gemmtune_embed(sweep_files ${sweep_files})
gemmtune_module(sweep tuner/sweep gemmtune_space gemmtune_sweep_files yaml-cpp)
gemmtune_module(search tuner/search gemmtune_sweep Eigen3::Eigen)
gemmtune_module(opencl tuner/opencl gemmtune_space OpenCL::OpenCL)
gemmtune_module(check tuner/check gemmtune_opencl)
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*.cl kernels/*.toml)
gemmtune_embed(kernel_files ${kernel_files})
gemmtune_module(kernels kernels gemmtune_space gemmtune_kernel_files)
gemmtune_module(results results gemmtune_kernels SQLiteCpp)
file(GLOB reference_files CONFIGURE_DEPENDS results/reference/*.csv)
gemmtune_embed(reference_files ${reference_files})
gemmtune_module(model tuner/model gemmtune_results gemmtune_sweep gemmtune_reference_files Eigen3::Eigen)
file(GLOB backend_files CONFIGURE_DEPENDS tuner/backends/*.toml tuner/measure/*.cl)
gemmtune_embed(backend_files ${backend_files})
gemmtune_module(backends tuner/backends gemmtune_check gemmtune_kernels gemmtune_backend_files Eigen3::Eigen ${CMAKE_DL_LIBS})
gemmtune_module(energy tuner/energy gemmtune_backends)
gemmtune_module(measure tuner/measure gemmtune_energy)
gemmtune_module(workers tuner/workers gemmtune_measure nlohmann_json::nlohmann_json)
gemmtune_module(tuning tuner/tuning gemmtune_search gemmtune_model)
gemmtune_module(bench tuner/bench gemmtune_tuning benchmark::benchmark)
gemmtune_module(cluster tuner/cluster gemmtune_workers gemmtune_tuning)
gemmtune_module(runtime tuner/runtime gemmtune_measure gemmtune_tuning)
gemmtune_module(offload tuner/offload gemmtune_runtime)
file(GLOB_RECURSE report_files CONFIGURE_DEPENDS report/*.html report/*.css report/*.js report/*.mustache
     report/exports/runtime/*.h)
gemmtune_embed(report_files ${report_files} ${CHART_JS})
gemmtune_module(report report gemmtune_model gemmtune_report_files ZLIB::ZLIB)
# Exported headers hold this C as text. It is compiled here only for the warnings.
add_library(gemmtune_export_runtime OBJECT report/exports/runtime/runtime.c)
set_target_properties(gemmtune_export_runtime PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(gemmtune_export_runtime PRIVATE gemmtune_settings OpenCL::OpenCL)
target_compile_options(gemmtune_export_runtime PRIVATE -Wconversion -Wshadow)
file(GLOB starter_files CONFIGURE_DEPENDS tuner/app/starter.* tuner/app/starter_gemm.*)
gemmtune_embed(starter_files ${starter_files})
gemmtune_module(app tuner/app gemmtune_starter_files gemmtune_bench gemmtune_cluster gemmtune_runtime gemmtune_report)
gemmtune_module(cli tuner/cli gemmtune_app CLI11::CLI11)

target_include_directories(gemmtune_support SYSTEM PRIVATE ${UTF8_FOLDER})
target_compile_definitions(gemmtune_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS)
target_compile_definitions(gemmtune_app PUBLIC GEMMTUNE_VERSION="${PROJECT_VERSION}")
target_compile_definitions(gemmtune_runtime PRIVATE GEMMTUNE_VERSION="${PROJECT_VERSION}")
# Their loops run over whole matrices, and need the vectoriser.
foreach(module check measure offload search)
  target_compile_options(gemmtune_${module} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
endforeach()
# These only direct the work of the others, and compile a quarter faster so.
foreach(module app bench cli workers)
  target_compile_options(gemmtune_${module} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()
# The CSV parser's header trips this warning once its code is inlined.
target_compile_options(gemmtune_sweep PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-truncation>)

add_executable(gemmtune tuner/cli/main.cpp)
target_link_libraries(gemmtune PRIVATE gemmtune_cli)
# A bundle keeps its libraries in lib/. The old kind of search path also serves the libraries' own dependencies.
# A separate path for the build would get an empty entry from CMake, which stands for the working folder.
set_target_properties(gemmtune PROPERTIES INSTALL_RPATH "$ORIGIN/lib" BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(gemmtune PRIVATE LINKER:--disable-new-dtags)

if(MPI_FOUND)
  add_library(gemmtune_mpi_link STATIC tuner/cluster/mpi_link.cpp)
  target_link_libraries(gemmtune_mpi_link PUBLIC gemmtune_cluster MPI::MPI_CXX)
  add_executable(gemmtune-mpi tuner/cli/mpi_main.cpp)
  target_link_libraries(gemmtune-mpi PRIVATE gemmtune_cli gemmtune_mpi_link)
  set_target_properties(gemmtune-mpi PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endif()

add_library(gemmtune_library SHARED tuner/runtime/main.cpp)
add_library(gemmtune::gemmtune ALIAS gemmtune_library)
target_include_directories(gemmtune_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tuner/runtime/include>)
target_link_libraries(gemmtune_library PUBLIC OpenCL::OpenCL PRIVATE gemmtune_offload)
target_link_options(gemmtune_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/tuner/runtime/exports.map
                    LINKER:--disable-new-dtags)
# clang puts a sanitizer's own functions only into the program.
if(NOT GEMMTUNE_SANITIZE)
  target_link_options(gemmtune_library PRIVATE LINKER:--no-undefined)
endif()
# See tuner/runtime/lifetime.h.
target_link_options(gemmtune_library PRIVATE LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)
# SOVERSION changes only if programs that were linked before would break. The file's name starts with it, so that a
# script which copies libgemmtune.so.1* gets the file as well as the link. In a bundle, the library's own dependencies
# lie beside it.
set_target_properties(gemmtune_library PROPERTIES OUTPUT_NAME gemmtune EXPORT_NAME gemmtune VERSION 1.${PROJECT_VERSION}
                      SOVERSION 1 CXX_VISIBILITY_PRESET default INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/preload.cmake)
include(cmake/install.cmake)

if(GEMMTUNE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
