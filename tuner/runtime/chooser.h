#pragma once

#include "results/leaderboard.h"
#include "results/warm_starts.h"
#include "tuner/space/call.h"

namespace gemmtune {

enum class Origin { tuned, nearest, built_in };

template <>
struct Names<Origin> {
  static constexpr auto kWhat = "origin";
  static constexpr std::array kNames{"tuned", "nearest", "built_in"};
};

/// A kernel for a problem, and why.
struct Choice {
  Candidate candidate;
  Origin origin = Origin::built_in;
  const Row* row = nullptr;  ///< The measurement behind it, unless it is built in.
  bool stale = false;
  std::string reason;
  Call call;
  std::string ptx_target;
};

/// Picks kernels from what a database holds. It changes nothing once it is made, so threads may share it.
class Chooser {
 public:
  explicit Chooser(Snapshot snapshot);

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] const std::vector<Leaderboard>& leaderboards() const { return leaderboards_; }

  /// The most promising kernel whose constraints hold. `refusal` says why the caller cannot use one, or nothing, and
  /// then the next is offered. Throws InputError if none is left.
  [[nodiscard]] Choice choose(const Problem& problem, const Device& device,
                              const std::function<std::string(const Choice&)>& refusal = {}) const;

 private:
  /// A candidate with what speaks for it. The lower score is offered first.
  struct Offer {
    double score = 0;
    const Row* row = nullptr;
    const Leaderboard* leaderboard = nullptr;
    Candidate built_in;
  };

  [[nodiscard]] std::vector<Offer> measured(const Problem& problem, const Device& device) const;
  [[nodiscard]] std::vector<Offer> defaults(const Problem& problem, const Device& device) const;
  [[nodiscard]] std::optional<Choice> fit(const Offer& offer, const Problem& problem, const Device& device) const;

  Snapshot snapshot_;
  std::vector<Leaderboard> leaderboards_;
  std::vector<WarmStart> references_;
};

/// The problem with alpha and beta reduced to what a kernel may depend on: whether they are 0, 1 or neither.
Problem with_plain_factors(Problem problem);

}  // namespace gemmtune
