find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_library(OCLGRIND_ICD oclgrind-rt-icd PATHS /usr/lib/oclgrind REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gemmtune_tests ${sources})
add_dependencies(gemmtune_tests gemmtune)
target_link_libraries(gemmtune_tests PRIVATE gemmtune_cli GTest::gmock rapidcheck)
# The tests wait for kernels, not for their own code, and optimising it would triple their build.
target_compile_options(gemmtune_tests PRIVATE -O0)
set_property(SOURCE support/process.cpp support/main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
             GEMMTUNE_PROGRAM="$<TARGET_FILE:gemmtune>" KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/kernel-cache")
set_property(SOURCE kernels/oclgrind_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS OCLGRIND_ICD="${OCLGRIND_ICD}")
set_property(SOURCE sweep/sweep_test.cpp APPEND PROPERTY COMPILE_DEFINITIONS SWEEPS="${PROJECT_SOURCE_DIR}/sweeps")
gtest_discover_tests(gemmtune_tests NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
