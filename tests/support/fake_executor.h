#pragma once

#include <deque>
#include <functional>
#include <thread>

#include "tuner/core/task.h"

namespace gemmtune {

/// Runs nothing: a model gives each task's time.
class FakeExecutor : public Executor {
 public:
  std::function<double(const Task&)> ms = [](const Task& /*task*/) { return 1; };
  std::function<Status(const Task&)> status = [](const Task& /*task*/) { return Status::ok; };
  Seconds delay{};  ///< How long a measuring task really takes.
  /// The time that a task reports to have taken.
  std::function<Seconds(const Task&)> effort = [](const Task& /*task*/) { return Seconds(0); };
  std::vector<Task> measured;
  std::vector<Task> sampled;

  [[nodiscard]] std::size_t depth(const Device& /*device*/) const override { return 2; }
  void submit(Task task) override { waiting_.push_back(std::move(task)); }
  void withdraw() override { waiting_.clear(); }
  void cancel() override { waiting_.clear(); }

  std::optional<Outcome> wait(Instant /*until*/) override {
    if (waiting_.empty()) return std::nullopt;
    const Task task = waiting_.front();
    waiting_.pop_front();
    (task.action == Action::measure ? measured : sampled).push_back(task);
    if (task.action == Action::measure) std::this_thread::sleep_for(delay);
    Measurement measurement{.status = status(task), .limits = task.limits, .effort = {.measure = effort(task)}};
    if (measurement.status == Status::ok) measurement.samples = {Seconds(ms(task) / 1e3)};
    return Outcome{task, measurement};
  }

 private:
  std::deque<Task> waiting_;
};

}  // namespace gemmtune
