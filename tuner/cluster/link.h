#pragma once

#include <algorithm>
#include <optional>

#include "tuner/cluster/rank_messages.h"

namespace gemmtune {

/// Rank 0 has both roles, so each has a channel.
enum class Channel { to_agent, to_coordinator };

/// Carries messages between ranks, in the order in which each sent them. No call waits for another rank.
class Link {
 public:
  virtual ~Link() = default;
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  virtual void send(int to, Channel channel, const RankMessage& message) = 0;
  virtual std::optional<RankMessage> receive(Channel channel) = 0;
};

/// When to look for messages again. MPI's own waits spin on a core, so ranks sleep, and longer the longer it has been
/// quiet.
inline Instant next_look(Instant last_activity) {
  return now() + std::clamp<Seconds>(since(last_activity) / 8, Seconds(2e-4), Seconds(0.02));
}

/// Each rank writes this often. One with tasks that has missed six turns is lost.
inline constexpr Seconds kHeartbeat{20};
inline constexpr Seconds kLongestSilence = 6 * kHeartbeat;

}  // namespace gemmtune
