#include "tuner/runtime/queue_state.h"

namespace gemmtune {
namespace {

/// A program whose shapes never repeat must not grow without end.
constexpr std::size_t kMostPlans = 4096;

}  // namespace

QueueState::QueueState(Queue queue, const Chooser& chooser, std::shared_ptr<Programs> programs)
    : queue_(std::move(queue)),
      chooser_(chooser),
      programs_(std::move(programs)),
      out_of_order_((queue_.commands.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      alignment_(queue_.device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8) {}

Plan& QueueState::plan_for(const Problem& problem) {
  const Problem key = with_plain_factors(problem);
  if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
  Plan plan;
  plan.choice = chooser_.choose(key, queue_.info, [&](const Choice& choice) -> std::string {
    try {
      const BuiltProgram built = programs_->obtain(queue_, choice);
      plan = {.parameters = describe(choice.candidate.configuration), .precompiled = built.precompiled};
      for (const Launch& launch : choice.call.launches) plan.launches.emplace_back(queue_, built.program, launch);
      return {};
    } catch (const CandidateFailure& failure) {
      return failure.what();
    }
  });
  if (plans_.size() >= kMostPlans) plans_.clear();
  return plans_[key] = std::move(plan);
}

const cl::Buffer& QueueState::scratch_buffer(std::size_t slot, std::size_t bytes) {
  if (slot >= scratch_.size()) scratch_.resize(slot + 1);
  if (scratch_[slot].first < bytes) {
    scratch_[slot] = {};
    scratch_[slot] = {bytes, cl::Buffer(queue_.context, CL_MEM_READ_WRITE, bytes)};
  }
  return scratch_[slot].second;
}

void QueueState::run(Problem problem, std::vector<Location> locations, std::vector<cl::Event> after, cl::Event* done) {
  if (problem.m == 0 || problem.n == 0) {
    queue_.commands.enqueueMarkerWithWaitList(&after, done);
    return;
  }
  // As in BLAS, A and B are then not read: zeros of depth 1 stand in for them.
  const bool only_scales = problem.k == 0 || problem.alpha == 0;
  if (only_scales) {
    std::tie(problem.k, problem.alpha, problem.lda, problem.ldb) = std::tuple(1, 1.0, 0, 0);
    problem = with_tight_defaults(problem);
  }
  const std::vector<Operand> operands = operands_of(problem);
  std::vector<Placement> places;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (only_scales && i < kC) locations[i] = {scratch_buffer(i, operands[i].bytes())()};
    places.emplace_back(locations[i], operands[i]);
  }
  Plan& plan = plan_for(problem);

  // OpenCL does not let a kernel write one part of a buffer while it reads another through a second handle.
  const bool entangled =
      std::ranges::count_if(places, [&](const Placement& one) { return one.shares_buffer_with(places[kC]); }) > 1;
  std::vector<cl::Buffer> matrices(places.size());
  std::vector<bool> copied(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i != kC || !entangled) matrices[i] = places[i].in_place(alignment_);
    copied[i] = matrices[i]() == nullptr;
    if (copied[i]) matrices[i] = scratch_buffer(i, places[i].whole_bytes());
  }
  CallArguments arguments{matrices, {}, problem.alpha, problem.beta};
  if (problem.layout == Layout::col) std::swap(arguments.operands[kA], arguments.operands[kB]);
  for (const auto& [name, bytes] : plan.choice.call.scratch)
    arguments.scratch.push_back(scratch_buffer(places.size() + arguments.scratch.size(), bytes));
  for (BoundLaunch& launch : plan.launches) launch.bind(arguments);

  if (last_() != nullptr) after.push_back(last_);
  cl::Event event;
  const auto enqueue = [&](const auto& command) {
    command(&after, out_of_order_ || done != nullptr ? &event : nullptr);
    after.assign(out_of_order_ ? 1 : 0, event);
  };
  const auto copy = [&](std::size_t i, Placement::Direction direction) {
    enqueue(
        [&](auto* waits, auto* ends) { places.at(i).copy(direction, matrices.at(i), queue_.commands, waits, ends); });
  };
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (copied.at(i) && (i != kC || problem.beta != 0)) copy(i, Placement::Direction::to_copy);
    if (!only_scales || i >= kC) continue;
    enqueue([&](auto* waits, auto* ends) {
      queue_.commands.enqueueFillBuffer(matrices.at(i), cl_uchar{0}, 0, places.at(i).whole_bytes(), waits, ends);
    });
  }
  for (const BoundLaunch& launch : plan.launches)
    enqueue([&](auto* waits, auto* ends) { launch.enqueue(queue_.commands, ends, waits); });
  if (copied[kC]) copy(kC, Placement::Direction::from_copy);
  if (out_of_order_) last_ = event;
  if (done != nullptr) *done = event;
}

}  // namespace gemmtune
