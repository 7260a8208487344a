#pragma once

#include "tuner/opencl/bound_launch.h"
#include "tuner/runtime/placement.h"
#include "tuner/runtime/programs.h"

namespace gemmtune {

/// A chosen kernel, built and bound for one problem.
struct Plan {
  Choice choice;
  std::string parameters;
  bool precompiled = false;
  std::vector<BoundLaunch> launches;
};

/// What the library keeps for one of the caller's queues. The queue's order lets its calls share scratch memory.
/// One thread at a time may use it.
class QueueState {
 public:
  QueueState(Queue queue, const Chooser& chooser, std::shared_ptr<Programs> programs);

  /// Chooses and builds at a problem's first call. It lasts until the next.
  Plan& plan_for(const Problem& problem);

  /// Enqueues the product after the events. `done`, unless it is null, gets the event of the last command.
  void run(Problem problem, std::vector<Location> locations, std::vector<cl::Event> after, cl::Event* done);

 private:
  /// A buffer that serves each call in turn, and grows to the largest need.
  const cl::Buffer& scratch_buffer(std::size_t slot, std::size_t bytes);

  Queue queue_;
  const Chooser& chooser_;
  std::shared_ptr<Programs> programs_;
  bool out_of_order_;
  std::size_t alignment_;
  std::map<Problem, Plan> plans_;
  std::vector<std::pair<std::size_t, cl::Buffer>> scratch_;
  cl::Event last_;  ///< On a queue that is out of order, the end of the previous call.
};

}  // namespace gemmtune
