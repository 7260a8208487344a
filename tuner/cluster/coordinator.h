#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <set>

#include "tuner/cluster/layout.h"
#include "tuner/cluster/link.h"

namespace gemmtune {

/// What rank 0 does until the time, when no message has come.
using Idle = std::function<void(Instant until)>;

/// Has every rank look at its machine. Throws if a signal arrives first.
std::vector<Inventory> collect_inventories(Link& link, const Idle& idle, const std::vector<std::string>& backends);

/// Ends each rank's `Agent::serve`.
void stop_ranks(Link& link);

/// Runs the tasks of pooled devices on their pools. A slot gets a batch whenever it has less than half of one left.
/// A round's samples all go to the pool's first slot, and slots of one machine that would disturb each other take
/// turns.
class Coordinator : public Executor {
 public:
  /// Without `batch`, an OpenCL device's batches are as large as its depth. The layout must outlive the coordinator.
  Coordinator(Link& link, const ClusterLayout& layout, std::optional<std::size_t> batch, Idle idle,
              Seconds patience = kLongestSilence);

  [[nodiscard]] std::size_t depth(const Device& device) const override;
  void submit(Task task) override;
  /// Throws EnvironmentError when a rank with tasks has been silent for longer than the patience.
  std::optional<Outcome> wait(Instant until) override;
  void withdraw() override;
  void cancel() override;

 private:
  struct PoolQueue;

  /// One device's tasks.
  struct SlotState {
    const DeviceSlot* slot = nullptr;
    PoolQueue* pool_queue = nullptr;
    std::size_t batch = 1;
    std::vector<const SlotState*> conflicts;  ///< Other ranks' slots that must be idle while it works.
    std::vector<Task> held;                   ///< Its next batch, which waits for them.
    std::size_t sent = 0;                     ///< Tasks that it has and has not answered.
    bool wants_work = false;
  };

  /// The tasks that wait for any of a pool's devices.
  struct PoolQueue {
    SlotState* first = nullptr;
    std::size_t depth = 0;
    std::deque<Task> queue;
    std::deque<SlotState*> wants_work;
  };

  struct Peer {
    std::set<std::string> variants;  ///< The hashes of those that it has been sent.
    Instant heard_at = now();
  };

  void queue_if_short(SlotState& state);
  void hold(SlotState& state, Task task);
  void distribute();
  void send_held(SlotState& state);
  std::optional<Outcome> take(RankMessage message);
  void check_silence();
  /// Drops the tasks that are not yet sent, and sends a message of the type to each rank that has some.
  void recall(MessageType type);

  Link& link_;
  Idle idle_;
  Seconds patience_;
  std::map<std::string, PoolQueue> pool_queues_;  ///< By the pooled device's id.
  std::deque<SlotState> slot_states_;
  std::vector<Peer> peers_;
  std::list<SlotState*> waiting_;  ///< The slots that hold a batch, the longest waiting first.
  std::map<std::uint64_t, std::pair<SlotState*, Task>> sent_;
  std::uint64_t tickets_ = 0;
  Instant active_at_ = now();
};

}  // namespace gemmtune
