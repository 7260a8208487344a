#pragma once

#include <functional>
#include <map>

#include "tuner/cluster/link.h"

namespace gemmtune {

/// A rank's side of a run: it hands the coordinator's tasks to the rank's own executor, and sends the results back.
class Agent {
 public:
  using TakeInventory = std::function<Inventory(const std::vector<std::string>& backends)>;

  Agent(Link& link, Executor& executor, TakeInventory take_inventory)
      : link_(link), executor_(executor), take_inventory_(std::move(take_inventory)) {}

  /// Obeys the messages that have come, and works or sleeps until there is a result or the time comes.
  void step(Instant until);

  /// Steps until the coordinator says stop.
  void serve();

 private:
  void obey(RankMessage message);
  void take(RankMessage& message);
  void report(const RankMessage& message);

  Link& link_;
  Executor& executor_;
  TakeInventory take_inventory_;
  std::map<std::string, SharedVariant> variants_;  ///< By hash.

  Instant active_at_ = now();
  Instant reported_at_ = now();
  bool halted_ = false;  ///< A signal has come.
  bool stopped_ = false;
};

}  // namespace gemmtune
