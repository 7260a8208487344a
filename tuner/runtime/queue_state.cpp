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
    NamedBuffers unset{{"a", {}}, {"b", {}}, {"c", {}}};
    for (const auto& scratch : choice.call.scratch_bytes) unset[scratch.first];
    try {
      const BuiltProgram built = programs_->obtain(queue_, choice);
      plan = {.parameters = describe(choice.candidate.configuration), .precompiled = built.precompiled};
      for (const Launch& launch : choice.call.launches)
        plan.launches.emplace_back(queue_, built.program, launch, unset);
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

void QueueState::bind(Plan& plan, const Problem& problem, const std::array<cl::Buffer, 3>& matrices) {
  const Call& call = plan.choice.call;
  for (std::size_t i = 0; i < call.launches.size(); ++i) {
    BoundLaunch& launch = plan.launches[i];
    for (cl_uint place = 0; place < call.launches[i].texts.size(); ++place) {
      const std::string& text = call.launches[i].texts[place];
      if (text == "alpha" || text == "beta") {
        const double factor = text == "alpha" ? problem.alpha : problem.beta;
        problem.precision == Precision::fp64 ? launch.rebind(place, factor)
                                             : launch.rebind(place, static_cast<float>(factor));
      } else if (text == "a" || text == "b" || text == "c") {
        launch.rebind(place, matrices.at(text[0] - 'a'));
      } else if (const auto scratch = call.scratch_bytes.find(text); scratch != call.scratch_bytes.end()) {
        launch.rebind(place, scratch_buffer(matrices.size() + std::distance(call.scratch_bytes.begin(), scratch),
                                            scratch->second));
      }
    }
  }
}

void QueueState::run(Problem problem, std::array<Operand, 3> operands, std::vector<cl::Event> after, cl::Event* done) {
  if (problem.m == 0 || problem.n == 0) {
    queue_.commands.enqueueMarkerWithWaitList(&after, done);
    return;
  }
  // As in BLAS, A and B are then not read: zeros of depth 1 stand in for them.
  const bool only_scales = problem.k == 0 || problem.alpha == 0;
  if (only_scales) {
    std::tie(problem.k, problem.alpha, problem.lda, problem.ldb) = std::tuple(1, 1.0, 0, 0);
    problem = with_tight_defaults(problem);
    for (const std::size_t i : {0, 1}) operands.at(i) = {scratch_buffer(i, matrix_bytes(problem).at(i))()};
  }
  const std::array places{Placement(operands[0], storage_of_a(problem), problem, 'A'),
                          Placement(operands[1], storage_of_b(problem), problem, 'B'),
                          Placement(operands[2], storage_of_c(problem), problem, 'C')};
  Plan& plan = plan_for(problem);

  // OpenCL does not let a kernel write one part of a buffer while it reads another through a second handle.
  const bool entangled = places[2].shares_buffer_with(places[0]) || places[2].shares_buffer_with(places[1]);
  std::array<cl::Buffer, 3> matrices;
  std::array<bool, 3> copied{};
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i < 2 || !entangled) matrices.at(i) = places.at(i).in_place(alignment_);
    copied.at(i) = matrices.at(i)() == nullptr;
    if (copied.at(i)) matrices.at(i) = scratch_buffer(i, places.at(i).whole_bytes());
  }
  bind(plan, problem, problem.layout == Layout::row ? matrices : std::array{matrices[1], matrices[0], matrices[2]});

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
    if (copied.at(i) && (i < 2 || problem.beta != 0)) copy(i, Placement::Direction::to_copy);
    if (!only_scales || i == 2) continue;
    enqueue([&](auto* waits, auto* ends) {
      queue_.commands.enqueueFillBuffer(matrices.at(i), cl_uchar{0}, 0, places.at(i).whole_bytes(), waits, ends);
    });
  }
  for (const BoundLaunch& launch : plan.launches)
    enqueue([&](auto* waits, auto* ends) { launch.enqueue(queue_.commands, ends, waits); });
  if (copied[2]) copy(2, Placement::Direction::from_copy);
  if (out_of_order_) last_ = event;
  if (done != nullptr) *done = event;
}

}  // namespace gemmtune
