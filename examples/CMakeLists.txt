cmake_minimum_required(VERSION 3.20)
project(gemmtune_examples C CXX)

if(NOT TARGET gemmtune::gemmtune)
  find_package(gemmtune REQUIRED)
endif()

add_executable(multiply_c multiply.c)
add_executable(multiply_cpp multiply.cpp)
add_executable(time_calls time_calls.cpp)
foreach(example multiply_c multiply_cpp time_calls)
  target_link_libraries(${example} PRIVATE gemmtune::gemmtune)
endforeach()

find_library(CLBLAST_LIBRARY clblast)
if(CLBLAST_LIBRARY)
  add_executable(time_clblast time_clblast.cpp)
  target_link_libraries(time_clblast PRIVATE ${CLBLAST_LIBRARY} OpenCL::OpenCL)
endif()
