#pragma once

#include <memory>
#include <string>

#include "tuner/backends/backend.h"
#include "tuner/backends/library.h"

/// Each kind's entry points. A `*_version` function also throws if the library lacks a symbol that is needed.
namespace gemmtune {

std::unique_ptr<Backend> open_kernels(const Device& device);

std::unique_ptr<Backend> open_clblast(const Library& library, const Device& device);
std::string clblast_version(const Library& library);

std::unique_ptr<Backend> open_clblas(const Library& library, const Device& device);
std::string clblas_version(const Library& library);

std::unique_ptr<Backend> open_cblas(const Library& library);
std::string cblas_version(const Library& library);

std::unique_ptr<Backend> open_cublas(const Library& library, const Device& device);
std::string cublas_version(const Library& library);

/// A solver that is one function.
class FunctionSolver : public Solver {
 public:
  explicit FunctionSolver(std::function<void()> function) : function_(std::move(function)) {}
  void call() override { function_(); }

 private:
  std::function<void()> function_;
};

}  // namespace gemmtune
