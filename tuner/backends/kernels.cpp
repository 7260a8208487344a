// The back end of every variant that is a manifest and OpenCL source.

#include <thread>

#include "tuner/backends/kinds.h"
#include "tuner/backends/opencl_target.h"
#include "tuner/core/lru_cache.h"
#include "tuner/opencl/bound_launch.h"
#include "tuner/opencl/programs.h"
#include "tuner/opencl/signature.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

class KernelSolver : public Solver {
 public:
  KernelSolver(OpenClTarget& target, const cl::Program& program, const Call& call, const CallData& operands)
      : queue_(target.queue()) {
    CallArguments arguments{.alpha = operands.problem.alpha, .beta = operands.problem.beta};
    for (void* handle : operands.handles) arguments.operands.emplace_back(static_cast<cl_mem>(handle), true);
    for (const auto& [as, bytes] : call.scratch) {
      scratch_.push_back({as, static_cast<std::size_t>(bytes), target.allocate(bytes)});
      // What an earlier candidate left there must not pass for this one's work.
      scratch_.back().buffer->poison();
      arguments.scratch.emplace_back(static_cast<cl_mem>(scratch_.back().buffer->handle()), true);
    }
    for (const Launch& launch : call.launches) launches_.emplace_back(queue_, program, launch).bind(arguments);
  }

  void call() override {
    for (const BoundLaunch& launch : launches_) launch.enqueue(queue_.commands);
  }

  void first_call(const Announce& announce) override {
    events_.clear();
    for (const BoundLaunch& launch : launches_) {
      announce(Phase::building);
      cl::Event& event = events_.emplace_back();
      launch.enqueue(queue_.commands, &event);
      queue_.commands.flush();
      // PoCL generates code after the enqueue has returned, and only then marks the command as running.
      while (queue_.info.type == DeviceType::cpu && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING) {
        std::this_thread::sleep_for(std::chrono::microseconds(500));
      }
      announce(Phase::running);
      failing_as(Status::crashed, [&] { event.wait(); });
    }
  }

  [[nodiscard]] std::optional<Seconds> kernel_time() const override {
    if (clock_of(queue_.info) == DeviceClock::host) return std::nullopt;
    std::chrono::nanoseconds sum{};
    for (const cl::Event& event : events_) {
      sum += std::chrono::nanoseconds(static_cast<std::int64_t>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                                                event.getProfilingInfo<CL_PROFILING_COMMAND_START>()));
    }
    return sum;
  }

  void check_scratch() override {
    for (const Scratch& scratch : scratch_) {
      if (scratch.buffer->is_guard_whole(0) && scratch.buffer->is_guard_whole(kGuardBytes + scratch.bytes)) continue;
      throw CandidateFailure(Status::wrong, fmt::format("wrote outside the scratch buffer '{}'", scratch.name));
    }
  }

 private:
  struct Scratch {
    std::string name;
    std::size_t bytes;
    std::unique_ptr<Buffer> buffer;
  };

  const Queue& queue_;
  std::vector<Scratch> scratch_;

  std::vector<BoundLaunch> launches_;
  std::vector<cl::Event> events_;
};

class KernelBackend : public Backend {
 public:
  explicit KernelBackend(const Device& device) : target_(device) {}

  Target& target() override { return target_; }

  bool supports(const Candidate& candidate, const Problem& problem) override {
    return naming_mistakes(
        [&] { return allows(*candidate.variant->manifest, problem, target_.queue().info, candidate.configuration); });
  }

  std::string options(const Candidate& candidate, const Problem& problem) override {
    return plan(candidate, problem).options;
  }

  std::unique_ptr<Solver> prepare(const Candidate& candidate, const CallData& operands) override {
    const Call call = plan(candidate, operands.problem, operands.for_reference);
    return failing_as(Status::launch_failed, [&] {
      return std::make_unique<KernelSolver>(target_, program(*candidate.variant, call.options, operands.for_reference),
                                            call, operands);
    });
  }

  std::string compile(const Candidate& candidate, const Problem& problem) override {
    // To hand out a binary, PoCL generates all its code a second time.
    if (target_.queue().info.type == DeviceType::cpu) {
      program(*candidate.variant, options(candidate, problem));
      return {};
    }
    const Call call = plan(candidate, problem);
    const cl::Program from_source = build_source(target_.queue(), candidate.variant->source, call.options);
    if (candidate.variant->manifest->custom) {
      // A binary no longer tells the types of its arguments.
      for (const Launch& launch : call.launches) matching_kernel(from_source, launch);
    }
    std::string result = binary_of(from_source, candidate.variant->manifest->ptx_target);
    // NVIDIA's binary is PTX. Loading it here leaves the machine code in the driver's disk cache.
    build_binary(target_.queue(), result, call.options);
    return result;
  }

  std::string binary(const Candidate& candidate, const Problem& problem) override {
    const Variant& variant = *candidate.variant;
    return binary_of(build_source(target_.queue(), variant.source, options(candidate, problem)),
                     variant.manifest->ptx_target);
  }

  void adopt(const Candidate& candidate, const Problem& problem, const std::string& binary) override {
    const std::string built_with = options(candidate, problem);
    programs_.obtain(candidate.variant->hash + built_with, 1,
                     [&] { return build_binary(target_.queue(), binary, built_with); });
  }

 private:
  static constexpr double kProgramsKept = 256;

  Call plan(const Candidate& candidate, const Problem& problem, bool reference = false) {
    return naming_mistakes([&] {
      return plan_call(*candidate.variant->manifest, problem, target_.queue().info, candidate.configuration, reference);
    });
  }

  const cl::Program& program(const Variant& variant, const std::string& options, bool reference = false) {
    if (const std::string file = variant.manifest->reference_source; reference && !file.empty()) {
      return programs_.obtain(variant.hash + file + options, 1,
                              [&] { return build_source(target_.queue(), variant.files.at(file), options); });
    }
    return programs_.obtain(variant.hash + options, 1, [&] {
      return build_kernel(target_.queue(), variant.source, options, variant.manifest->ptx_target);
    });
  }

  OpenClTarget target_;

  LruCache<cl::Program> programs_{kProgramsKept};
};

}  // namespace

std::unique_ptr<Backend> open_kernels(const Device& device) { return std::make_unique<KernelBackend>(device); }

}  // namespace gemmtune
