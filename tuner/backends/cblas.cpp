// A host library behind cblas_sgemm and cblas_dgemm, on the host's clock.

#include <array>
#include <cstdlib>

#include "tuner/backends/host_target.h"
#include "tuner/backends/kinds.h"
#include "tuner/core/text.h"
#include "tuner/opencl/devices.h"

namespace gemmtune {
namespace {

template <typename Real>
using Gemm = void(int layout, int trans_a, int trans_b, int m, int n, int k, Real alpha, const Real* a, int lda,
                  const Real* b, int ldb, Real beta, Real* c, int ldc);

template <typename Real>
std::function<void()> bind(Gemm<Real>* gemm, const CallData& operands) {
  if (gemm == nullptr) throw CandidateFailure(Status::unsupported, "the library has no cblas_dgemm");
  return [gemm, operands] {
    constexpr int kRowMajor = 101;
    constexpr int kPlain = 111;
    constexpr int kTransposed = 112;
    const Problem& p = operands.problem;
    for (std::int64_t i = 0; i < p.batch; ++i) {
      gemm(kRowMajor, p.trans_a ? kTransposed : kPlain, p.trans_b ? kTransposed : kPlain, p.m, p.n, p.k,
           static_cast<Real>(p.alpha), static_cast<Real*>(operands.handles[kA]) + i * storage_of_a(p).stride, p.lda,
           static_cast<Real*>(operands.handles[kB]) + i * storage_of_b(p).stride, p.ldb, static_cast<Real>(p.beta),
           static_cast<Real*>(operands.handles[kC]) + i * storage_of_c(p).stride, p.ldc);
    }
  };
}

/// BLIS takes one thread unless it is told otherwise, where the others take every core. Returns 0 for those.
std::int64_t give_blis_threads(const Library& library) {
  auto* const set_threads = library.find<void(std::int64_t)>("bli_thread_set_num_threads");
  if (set_threads == nullptr) return 0;
  if (std::getenv("BLIS_NUM_THREADS") == nullptr && std::getenv("OMP_NUM_THREADS") == nullptr) {
    set_threads(host_device().compute_units);
  }
  return library.require<int()>("bli_thread_get_num_threads")();
}

class CblasBackend : public Backend {
 public:
  explicit CblasBackend(const Library& library) : library_(library) { give_blis_threads(library); }

  Target& target() override { return *target_; }

  std::unique_ptr<Solver> prepare(const Candidate& /*candidate*/, const CallData& operands) override {
    const auto gemm = needs_fp64(operands.problem.precision)
                          ? bind<double>(library_.find<Gemm<double>>("cblas_dgemm"), operands)
                          : bind<float>(library_.require<Gemm<float>>("cblas_sgemm"), operands);
    return std::make_unique<FunctionSolver>(with_epilogue(gemm, *target_, operands));
  }

 private:
  Library library_;
  std::unique_ptr<Target> target_ = open_host_target();
};

}  // namespace

std::unique_ptr<Backend> open_cblas(const Library& library) { return std::make_unique<CblasBackend>(library); }

std::string cblas_version(const Library& library) {
  library.require<Gemm<float>>("cblas_sgemm");
  if (auto* const configuration = library.find<const char*()>("openblas_get_config")) {
    return fmt::format("{}, {} threads", configuration(), library.require<int()>("openblas_get_num_threads")());
  }
  if (auto* const version = library.find<const char*()>("bli_info_get_version_str")) {
    return fmt::format("BLIS {}, {} threads", version(), give_blis_threads(library));
  }
  if (auto* const version = library.find<void(char*, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> text{};
    version(text.data(), text.size() - 1);
    return std::string(trim(text.data()));
  }
  return library.file_version();
}

}  // namespace gemmtune
