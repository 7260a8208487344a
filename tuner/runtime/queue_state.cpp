#include "tuner/runtime/queue_state.h"

#include <algorithm>
#include <utility>

#include "tuner/opencl/fill.h"

namespace gemmtune {
namespace {

/// A program whose shapes never repeat must not grow without end.
constexpr std::size_t kMostProblems = 4096;

/// The slots of scratch memory before this one hold the operands' copies.
constexpr std::size_t kFirstKernelSlot = std::tuple_size_v<PerOperand<int>>;

void require_possible(const Gemm& problem) {
  if (const auto error = problem_error(problem)) throw InputError("{}: {}", error->column, error->message);
}

/// Whether a launch failed for what this kernel asks of the device, so that another may succeed.
bool blames_kernel(const cl::Error& error) {
  constexpr std::array kCodes{CL_OUT_OF_RESOURCES, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_INVALID_WORK_GROUP_SIZE,
                              CL_INVALID_WORK_ITEM_SIZE, CL_INVALID_GLOBAL_WORK_SIZE};
  return std::ranges::count(kCodes, error.err()) > 0;
}

}  // namespace

QueueState::QueueState(Queue queue, const Chooser& chooser, std::shared_ptr<Programs> programs)
    : queue_(std::move(queue)),
      chooser_(chooser),
      programs_(std::move(programs)),
      out_of_order_((queue_.commands.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      alignment_(queue_.alignment()),
      scratch_(queue_) {}

CallPlan QueueState::make_plan(const Gemm& problem, std::map<std::string, std::string> refused) {
  CallPlan plan{.refused = std::move(refused)};
  plan.choice = chooser_.choose(
      problem, queue_.info,
      [&](const Choice& choice) -> std::string {
        if (const auto found = plan.refused.find(describe(choice.candidate)); found != plan.refused.end())
          return found->second;
        try {
          const BuiltProgram built = programs_->obtain(queue_, choice, problem);
          plan.precompiled = built.precompiled;
          plan.launches.clear();
          for (const Launch& launch : choice.call.launches) plan.launches.emplace_back(queue_, built.program, launch);
          plan.filled.clear();
          for (auto& [index, bytes] : scratch_contents(choice.candidate, problem, queue_.info))
            plan.filled[index] = cl::Buffer(queue_.context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
          return {};
        } catch (const CandidateFailure& failure) {
          return failure.what();
        } catch (const InputError& error) {
          return error.what();
        } catch (const cl::Error& error) {
          return describe(error);
        }
      },
      programs_->shared_by(problem));
  if (plan.choice.origin != Origin::tuned) programs_->share(problem, plan.choice);
  plan.parameters = describe(plan.choice.candidate.configuration);
  return plan;
}

QueueState::KnownProblem& QueueState::known(const Gemm& problem) {
  const Gemm key = with_plain_factors(problem);
  if (const auto found = problems_.find(key); found != problems_.end()) return found->second;
  require_possible(problem);
  return problems_[key] = {operands_of(problem)};
}

void QueueState::drop_old_plans() {
  const std::uint64_t version = chooser_.version();
  if (std::exchange(chooser_version_, version) != version || problems_.size() >= kMostProblems) problems_.clear();
}

CallPlan& QueueState::plan_of(KnownProblem& entry, const Gemm& problem) {
  return entry.plan ? *entry.plan : entry.plan.emplace(make_plan(with_plain_factors(problem), {}));
}

CallPlan& QueueState::plan_for(const Gemm& problem) {
  drop_old_plans();
  return plan_of(known(problem), problem);
}

template <typename Command>
void QueueState::enqueue(bool is_wanted, const Command& command) {
  command(&waits_, out_of_order_ || is_wanted ? &last_ : nullptr);
  waits_.clear();
  if (out_of_order_) waits_.push_back(last_);
}

void QueueState::bind(CallPlan& plan, const Gemm& problem, PerOperand<cl_mem> buffers) {
  if (plan.bound != CallPlan::Bound{problem.alpha, problem.beta, scratch_.version()}) {
    plan.bound.reset();
    CallArguments arguments{std::vector<cl::Buffer>(buffers.size()), {}, problem.alpha, problem.beta};
    for (const auto& [name, bytes] : plan.choice.call.scratch) {
      const std::size_t index = arguments.scratch.size();
      arguments.scratch.push_back(plan.filled.contains(index) ? plan.filled.at(index)
                                                              : scratch_.at(kFirstKernelSlot + index, bytes));
    }
    for (BoundLaunch& launch : plan.launches) launch.bind(arguments);
    if (plan.choice.candidate.variant->given) {
      // A user's scalar may be worked out from alpha or beta.
      const Call call = plan_call(plan.choice.candidate, problem, queue_.info);
      for (std::size_t i = 0; i < std::min(call.launches.size(), plan.launches.size()); ++i)
        plan.launches[i].bind_scalars(call.launches[i]);
    }
    plan.bound = {problem.alpha, problem.beta, scratch_.version()};
  }
  if (problem.layout == Layout::col) std::swap(buffers[kA], buffers[kB]);
  for (BoundLaunch& launch : plan.launches) launch.bind_operands(buffers);
}

void QueueState::launch(CallPlan& plan, const Gemm& problem, const PerOperand<cl_mem>& buffers, bool wants_event) {
  for (;;) {
    std::size_t started = 0;
    try {
      bind(plan, problem, buffers);
      for (; started < plan.launches.size(); ++started, ++launches_) {
        enqueue(wants_event && started + 1 == plan.launches.size(),
                [&](auto* waits, auto* ends) { plan.launches[started].enqueue(queue_.commands, ends, waits); });
      }
      return;
    } catch (const cl::Error& error) {
      if (!blames_kernel(error)) throw;
      auto refused = plan.refused;
      refused[describe(plan.choice.candidate)] = describe(error);
      try {
        plan = make_plan(with_plain_factors(problem), std::move(refused));
      } catch (const InputError&) {
        throw cl::Error(error);  // No kernel is left.
      }
      // An earlier launch may have changed C. Only the calls after this one can then use the next kernel.
      if (started > 0 && problem.beta != 0) throw;
    }
  }
}

void QueueState::multiply(const Gemm& problem, const PerOperand<Location>& locations, bool wants_event) {
  KnownProblem& given = known(problem);
  const std::size_t count = given.operands.size();
  PerOperand<Placement> places;
  for (std::size_t i = 0; i < count; ++i) places[i] = Placement(locations[i], given.operands[i]);

  // OpenCL does not let a kernel write one part of a buffer while it reads another through a second handle.
  const bool entangled =
      std::ranges::count_if(places, [&](const Placement& one) { return one.shares_buffer_with(places[kC]); }) > 1;
  PerOperand<cl_mem> buffers{};
  PerOperand<bool> copied{};
  std::optional<Gemm> with_copies;
  for (std::size_t i = 0; i < count; ++i) {
    if (i != kC || !entangled) buffers[i] = places[i].in_place(alignment_);
    copied[i] = buffers[i] == nullptr;
    if (copied[i]) with_copies = with_copy_of(static_cast<GemmOperand>(i), with_copies.value_or(problem));
  }
  const Gemm& seen = with_copies ? *with_copies : problem;
  KnownProblem& solved = with_copies ? known(seen) : given;
  CallPlan& plan = plan_of(solved, seen);
  for (std::size_t i = 0; i < count; ++i) {
    if (copied[i]) buffers[i] = scratch_.at(i, static_cast<std::size_t>(solved.operands[i].bytes()))();
  }
  const auto copy = [&](std::size_t i, Placement::Direction direction, bool is_wanted) {
    for (const Rectangle& part : rectangles_of(given.operands[i], solved.operands[i])) {
      enqueue(is_wanted, [&](auto* waits, auto* ends) {
        places[i].copy(direction, part, buffers[i], queue_.commands, waits, ends);
      });
    }
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (copied[i] && (i != kC || problem.beta != 0)) copy(i, Placement::Direction::to_copy, false);
  }
  launch(plan, seen, buffers, wants_event && !copied[kC]);
  if (copied[kC]) copy(kC, Placement::Direction::from_copy, wants_event);
}

Gemm QueueState::with_zero_inputs(Gemm problem, PerOperand<Location>& locations) {
  require_possible(problem);
  std::tie(problem.k, problem.alpha, problem.a.ld, problem.b.ld) = std::tuple(b_block(problem.precision), 1.0, 0, 0);
  problem.a.stride = problem.b.stride = std::nullopt;
  problem = with_tight_defaults(problem);
  const std::vector<Operand>& operands = known(problem).operands;
  // The zeros grow with C, whose size must therefore be true.
  [[maybe_unused]] const Placement result(locations[kC], operands[kC]);
  for (const std::size_t i : {kA, kB}) {
    const auto bytes = static_cast<std::size_t>(operands[i].bytes());
    const cl::Buffer zeros = scratch_.at(i, bytes);
    enqueue(false, [&](auto* waits, auto* ends) {
      enqueue_fill(queue_.commands, zeros, cl_uchar{0}, {0, bytes}, waits, ends);
    });
    locations[i] = {zeros()};
  }
  return problem;
}

void QueueState::run(const Gemm& problem, const PerOperand<Location>& locations, std::span<const cl_event> after,
                     cl_event* done) {
  drop_old_plans();
  waits_.clear();
  for (cl_event event : after) waits_.emplace_back(event, true);
  if (out_of_order_ && last_() != nullptr) waits_.push_back(last_);
  if (problem.m == 0 || problem.n == 0) {
    require_possible(problem);
    enqueue(done != nullptr, [&](auto* waits, auto* ends) { queue_.commands.enqueueMarkerWithWaitList(waits, ends); });
  } else if (problem.k == 0 || problem.alpha == 0) {
    // As in BLAS, A and B are then not read.
    PerOperand<Location> zeros = locations;
    const Gemm scaling = with_zero_inputs(problem, zeros);
    multiply(scaling, zeros, done != nullptr);
  } else {
    multiply(problem, locations, done != nullptr);
  }
  if (done == nullptr) return;
  cl::Event given = out_of_order_ ? last_ : std::move(last_);
  *done = std::exchange(given(), nullptr);
}

}  // namespace gemmtune
