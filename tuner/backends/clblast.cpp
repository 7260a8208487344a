// CLBlast through its C interface, with its stock settings.

#include "tuner/backends/kinds.h"
#include "tuner/backends/opencl_target.h"
// After the OpenCL header, which sets the API version.
#include <clblast_c.h>

namespace gemmtune {
namespace {

void check(CLBlastStatusCode code) {
  if (code == CLBlastSuccess) return;
  throw CandidateFailure(code == CLBlastOpenCLBuildProgramFailure ? Status::build_failed : Status::launch_failed,
                         fmt::format("CLBlast gave the status {}", static_cast<int>(code)));
}

template <typename Real, typename Gemm, typename Batched>
struct Routines {
  Routines(const Library& library, char letter)
      : temp_size(library.require<decltype(CLBlastSGemmTempBufferSize)>(
            fmt::format("CLBlast{}GemmTempBufferSize", letter).c_str())),
        gemm(library.require<Gemm>(fmt::format("CLBlast{}gemmWithTempBuffer", letter).c_str())),
        batched(library.require<Batched>(fmt::format("CLBlast{}gemmStridedBatched", letter).c_str())) {}

  [[nodiscard]] std::function<void()> bind(const Queue& queue, const Operands& operands) const {
    const Problem& p = operands.problem;
    const auto trans_a = p.trans_a ? CLBlastTransposeYes : CLBlastTransposeNo;
    const auto trans_b = p.trans_b ? CLBlastTransposeYes : CLBlastTransposeNo;
    auto* const a = static_cast<cl_mem>(operands.a);
    auto* const b = static_cast<cl_mem>(operands.b);
    auto* const c = static_cast<cl_mem>(operands.c);
    const auto alpha = static_cast<Real>(p.alpha);
    const auto beta = static_cast<Real>(p.beta);
    cl_command_queue commands = queue.commands();
    if (p.batch > 1) {
      return [=, run = batched]() mutable {
        check(run(CLBlastLayoutRowMajor, trans_a, trans_b, p.m, p.n, p.k, alpha, a, 0, p.lda, storage_of_a(p).stride(),
                  b, 0, p.ldb, storage_of_b(p).stride(), beta, c, 0, p.ldc, storage_of_c(p).stride(), p.batch,
                  &commands, nullptr));
      };
    }
    // Without a buffer of ours, CLBlast allocates one in every call.
    std::size_t bytes = 0;
    check(temp_size(CLBlastLayoutRowMajor, trans_a, trans_b, p.m, p.n, p.k, 0, p.lda, 0, p.ldb, 0, p.ldc, &commands,
                    &bytes));
    const cl::Buffer temp = bytes > 0 ? cl::Buffer(queue.context, CL_MEM_READ_WRITE, bytes) : cl::Buffer();
    return [=, run = gemm]() mutable {
      check(run(CLBlastLayoutRowMajor, trans_a, trans_b, p.m, p.n, p.k, alpha, a, 0, p.lda, b, 0, p.ldb, beta, c, 0,
                p.ldc, &commands, nullptr, temp()));
    };
  }

  decltype(CLBlastSGemmTempBufferSize)* temp_size;
  Gemm* gemm;
  Batched* batched;
};

struct Api {
  explicit Api(const Library& library) : fp32(library, 'S'), fp64(library, 'D') {}

  Routines<float, decltype(CLBlastSgemmWithTempBuffer), decltype(CLBlastSgemmStridedBatched)> fp32;
  Routines<double, decltype(CLBlastDgemmWithTempBuffer), decltype(CLBlastDgemmStridedBatched)> fp64;
};

class ClBlastBackend : public Backend {
 public:
  ClBlastBackend(const Library& library, const Device& device) : api_(library), target_(device) {}

  Target& target() override { return target_; }

  std::unique_ptr<Solver> prepare(const Candidate& /*candidate*/, const Operands& operands) override {
    return std::make_unique<FunctionSolver>(failing_as(Status::launch_failed, [&] {
      return operands.problem.precision == Precision::fp64 ? api_.fp64.bind(target_.queue(), operands)
                                                           : api_.fp32.bind(target_.queue(), operands);
    }));
  }

 private:
  Api api_;
  OpenClTarget target_;
};

}  // namespace

std::unique_ptr<Backend> open_clblast(const Library& library, const Device& device) {
  return std::make_unique<ClBlastBackend>(library, device);
}

std::string clblast_version(const Library& library) {
  [[maybe_unused]] const Api api(library);
  return "CLBlast " + library.file_version();
}

}  // namespace gemmtune
