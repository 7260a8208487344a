// Times CLBlast on a square fp32 product, and checks the result. It knows nothing of gemmtune: run it alone, and then
// as `gemmtune exec -- time_clblast`. Usage: time_clblast [SIZE]
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
// After the OpenCL header, which sets the API version.
#include <clblast_c.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <random>

/// The first GPU, or else the default device.
cl::Device pick_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    cl_device_id gpu = nullptr;
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr) == CL_SUCCESS) return cl::Device(gpu);
  }
  return cl::Device::getDefault();
}

/// Compares two elements of each row with sums in fp64.
bool is_product(const std::vector<float>& a, const std::vector<float>& b, const std::vector<float>& c, size_t size) {
  for (size_t row = 0; row < size; ++row) {
    for (const size_t column : {row, (7 * row + 3) % size}) {
      double sum = 0;
      for (size_t i = 0; i < size; ++i) sum += static_cast<double>(a[row * size + i]) * b[i * size + column];
      if (!(std::abs(c[row * size + column] - sum) <= 2e-7 * static_cast<double>(size))) return false;
    }
  }
  return true;
}

int main(int argc, char** argv) try {
  const size_t size = argc > 1 ? std::stoul(argv[1]) : 1024;
  const cl::Device device = pick_device();
  const cl::Context context(device);
  cl::CommandQueue queue(context, device);
  std::mt19937 random;
  std::vector<std::vector<float>> host(3, std::vector<float>(size * size));
  std::vector<cl::Buffer> buffers;
  for (std::vector<float>& matrix : host) {
    for (float& value : matrix) value = std::uniform_real_distribution<float>(-1, 1)(random);
    buffers.emplace_back(queue, matrix.begin(), matrix.end(), false);
  }

  const auto milliseconds_a_call = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) {
      const int status =
          CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, size, size, size, 1, buffers[0](),
                       0, size, buffers[1](), 0, size, 0, buffers[2](), 0, size, &queue(), nullptr);
      if (status != CLBlastSuccess) throw std::runtime_error("CLBlast gave the status " + std::to_string(status));
    }
    queue.finish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  const double first = milliseconds_a_call(1);
  const int calls_per_sample = 1 + static_cast<int>(20 / milliseconds_a_call(2));
  std::vector<double> samples(11);
  for (double& sample : samples) sample = milliseconds_a_call(calls_per_sample);
  std::sort(samples.begin(), samples.end());
  const double median = samples[samples.size() / 2];

  cl::copy(queue, buffers[2], host[2].begin(), host[2].end());
  const bool right = is_product(host[0], host[1], host[2], size);
  std::cout << device.getInfo<CL_DEVICE_NAME>() << "\nfirst call: " << first << " ms\nlater calls: " << median
            << " ms, " << 2e-6 * std::pow(size, 3) / median << " GFLOP/s\nresult: " << (right ? "right" : "WRONG")
            << '\n';
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
