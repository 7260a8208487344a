#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <set>

#include "tuner/cluster/fleet.h"
#include "tuner/cluster/link.h"

namespace gemmtune {

/// What rank 0 does until the time, when no note has come.
using Idle = std::function<void(Instant until)>;

/// Has every rank look at its machine. Throws if a signal arrives first.
std::vector<Survey> survey_ranks(Link& link, const Idle& idle, const std::vector<std::string>& backends);

/// Ends each rank's `Agent::serve`.
void dismiss_ranks(Link& link);

/// Runs the tasks of pooled devices on their teams. A post gets a batch whenever it has less than half of one left.
/// A round's samples all go to the team's first post, and posts of one machine that would disturb each other take
/// turns.
class Coordinator : public Executor {
 public:
  /// Without `batch`, an OpenCL device's batches are as large as its depth. The fleet must outlive the coordinator.
  Coordinator(Link& link, const Fleet& fleet, std::optional<std::size_t> batch, Idle idle,
              Seconds patience = kLongestSilence);

  [[nodiscard]] std::size_t depth(const Device& device) const override;
  void submit(Task task) override;
  /// Throws EnvironmentError when a rank with tasks has been silent for longer than the patience.
  std::optional<Outcome> wait(Instant until) override;
  void withdraw() override;
  void cancel() override;

 private:
  struct Crew;

  /// How a post stands.
  struct Desk {
    const Post* post = nullptr;
    Crew* crew = nullptr;
    std::size_t batch = 1;
    std::vector<const Desk*> rivals;  ///< Other ranks' posts that must be idle while it works.
    std::vector<Task> held;           ///< Its next batch, which waits for them.
    std::size_t sent = 0;             ///< Tasks that it has and has not answered.
    bool hungry = false;
  };

  /// How a team stands.
  struct Crew {
    Desk* first = nullptr;
    std::size_t depth = 0;
    std::deque<Task> queue;
    std::deque<Desk*> hungry;
  };

  struct Peer {
    std::set<std::string> variants;  ///< The hashes of those that it has been sent.
    Instant heard_at = now();
  };

  void note_hunger(Desk& desk);
  void hold(Desk& desk, Task task);
  void deal();
  void send_held(Desk& desk);
  std::optional<Outcome> take(Note note);
  void check_silence();
  /// Drops the tasks that are not yet sent, and sends the topic to each rank that has some.
  void recall(Topic topic);

  Link& link_;
  Idle idle_;
  Seconds patience_;
  std::map<std::string, Crew> crews_;  ///< By the pooled device's id.
  std::deque<Desk> desks_;
  std::vector<Peer> peers_;
  std::list<Desk*> line_;  ///< The desks that hold a batch, the longest waiting first.
  std::map<std::uint64_t, std::pair<Desk*, Task>> sent_;
  std::uint64_t tickets_ = 0;
  Instant active_at_ = now();
};

}  // namespace gemmtune
