#pragma once

#include <optional>
#include <vector>

#include "tuner/tuning/problem_search.h"

namespace gemmtune {

struct Pick {
  ProblemSearch* search = nullptr;
  Candidate candidate;
};

/// Problems that one candidate could serve: those of a family and a precision.
using Kind = std::pair<std::string, Precision>;

/// A device's candidates that look best over all the problems of each kind.
using SharedLeaders = std::map<Kind, std::vector<Candidate>>;

/// Decides which of one device's searches has the next candidate.
class Scheduler {
 public:
  /// The closing round takes its candidates from `shared_leaders`, and adds those that are missing there. So the
  /// batches of a large sweep all time the same ones.
  Scheduler(std::vector<ProblemSearch*> searches, const Settings& settings, SharedLeaders& shared_leaders);

  [[nodiscard]] const Device& device() const { return searches_.front()->device(); }
  [[nodiscard]] std::size_t pending() const;
  /// Whether a search still waits for its first correct candidate, and has defaults left or under way.
  [[nodiscard]] bool awaits_answers() const;

  /// A default for the first search that has neither a correct candidate nor one under way.
  std::optional<Pick> next_answer();

  /// First answers, then the other required candidates, then the search. Nothing once all is tried.
  std::optional<Pick> next();

  /// The closing round: the candidates that look best over all shapes, on each shape that lacks them.
  std::optional<Pick> next_closing();
  /// Roughly how long that round takes.
  [[nodiscard]] Seconds closing_cost() const;

 private:
  static Kind kind_of(const ProblemSearch& search) { return {search.problem().family, search.problem().precision}; }

  std::optional<Pick> next_required();
  /// An open search that is furthest behind its share of the time.
  [[nodiscard]] ProblemSearch* most_deserving() const;
  std::optional<Candidate> borrow(ProblemSearch& search);
  [[nodiscard]] std::vector<Candidate> shared_leaders(const Kind& kind) const;

  std::vector<ProblemSearch*> searches_;
  std::vector<ProblemSearch*> open_;
  SharedLeaders& leaders_;
  bool borrows_;
  std::size_t spare_ = 0;
  std::optional<std::deque<Pick>> closing_;
};

}  // namespace gemmtune
