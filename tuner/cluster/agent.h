#pragma once

#include <functional>
#include <map>

#include "tuner/cluster/link.h"

namespace gemmtune {

/// A rank's side of a run: it hands the coordinator's tasks to the rank's own executor, and sends the results back.
class Agent {
 public:
  using Surveyor = std::function<Survey(const std::vector<std::string>& backends)>;

  Agent(Link& link, Executor& executor, Surveyor surveyor)
      : link_(link), executor_(executor), surveyor_(std::move(surveyor)) {}

  /// Obeys the notes that have come, and works or sleeps until there is a result or the time comes.
  void step(Instant until);

  /// Steps until the coordinator says stop.
  void serve();

 private:
  void obey(Note note);
  void take(Note& note);
  void report(const Note& note);

  Link& link_;
  Executor& executor_;
  Surveyor surveyor_;
  std::map<std::string, std::shared_ptr<const Variant>> variants_;  ///< By hash.

  Instant active_at_ = now();
  Instant reported_at_ = now();
  bool halted_ = false;  ///< A signal has come.
  bool stopped_ = false;
};

}  // namespace gemmtune
