#pragma once

#include <optional>
#include <vector>

#include "tuner/tuning/contest.h"

namespace gemmtune {

struct Pick {
  Contest* contest = nullptr;
  Candidate candidate;
};

/// Problems that one candidate could serve: those of a family and a precision.
using Kind = std::pair<std::string, Precision>;

/// A device's candidates that look best over all the problems of each kind.
using AllRounders = std::map<Kind, std::vector<Candidate>>;

/// Decides which of one device's contests has the next candidate.
class Schedule {
 public:
  /// The closing round takes its candidates from `all_rounders`, and adds those that are missing there. So the batches
  /// of a large sweep all time the same ones.
  Schedule(std::vector<Contest*> contests, const Settings& settings, AllRounders& all_rounders);

  [[nodiscard]] const Device& device() const { return contests_.front()->device(); }
  [[nodiscard]] std::size_t pending() const;
  /// Whether a contest still waits for its first correct candidate, and has defaults left or under way.
  [[nodiscard]] bool awaits_answers() const;

  /// A default for the first contest that has neither a correct candidate nor one under way.
  std::optional<Pick> next_answer();

  /// First answers, then the other required candidates, then the search. Nothing once all is tried.
  std::optional<Pick> next();

  /// The closing round: the candidates that look best over all shapes, on each shape that lacks them.
  std::optional<Pick> next_closing();
  /// Roughly how long that round takes.
  [[nodiscard]] Seconds closing_cost() const;

 private:
  static Kind kind_of(const Contest& contest) { return {contest.problem().family, contest.problem().precision}; }

  std::optional<Pick> next_required();
  /// An open contest that is furthest behind its share of the time.
  [[nodiscard]] Contest* most_deserving() const;
  std::optional<Candidate> borrow(Contest& contest);
  [[nodiscard]] std::vector<Candidate> all_rounders(const Kind& kind) const;

  std::vector<Contest*> contests_;
  std::vector<Contest*> open_;
  AllRounders& leaders_;
  bool borrows_;
  std::size_t spare_ = 0;
  std::optional<std::deque<Pick>> closing_;
};

}  // namespace gemmtune
