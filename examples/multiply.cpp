// Multiplies two 256 x 256 matrices on the default OpenCL device. Usage: multiply_cpp [DATABASE]
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <gemmtune/gemmtune.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  const gemmtune::Tuned tuned(argc > 1 ? argv[1] : "");
  const cl::CommandQueue queue = cl::CommandQueue::getDefault();

  const size_t size = 256;
  std::vector<float> values(size * size, 2);
  const cl::Buffer a(values.begin(), values.end(), true);
  const cl::Buffer b(values.begin(), values.end(), true);
  const cl::Buffer c(CL_MEM_READ_WRITE, values.size() * sizeof(float));

  const gemmtune_problem problem = gemmtune::product(size, size, size);
  cl::Event(tuned.gemm(queue(), problem, a(), b(), c())).wait();
  cl::copy(c, values.begin(), values.end());

  const gemmtune_choice choice = tuned.explain(queue(), problem);
  std::cout << "C[0] = " << values[0] << ", by " << choice.variant << " (" << choice.reason << ")\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
