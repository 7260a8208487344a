#include "tuner/tuning/resume.h"

namespace gemmtune {
namespace {

bool deserves_retry(const Row& row, const Limits& limits) {
  const auto wait_for = [](const Limits& of) { return std::min(of.launch, of.worthwhile); };
  if (row.status == Status::skipped) return wait_for(limits) > wait_for(row.limits);
  return row.status == Status::timeout && (limits.launch > row.limits.launch || limits.build > row.limits.build);
}

}  // namespace

StoredSearch resume(ProblemSearch& search, const Leaderboard& leaderboard, const Limits& limits,
                    const std::string& since) {
  StoredSearch past;
  std::map<Stage, std::string> last;
  for (const Row* row : leaderboard.latest) {
    if (row->stale || row->measured_at < since || deserves_retry(*row, limits)) continue;
    search.restore(candidate_of(*row), row->status == Status::ok ? std::optional(row->time.median) : std::nullopt);
  }
  for (const Row* row : leaderboard.ranking) {
    if (row->stale) continue;
    past.passed.insert(describe(candidate_of(*row)));
    if (row->measured_at >= since) last[row->stage] = std::max(last[row->stage], row->measured_at);
  }
  past.settled = last[Stage::final] > last[Stage::search];
  if (const Row* winner = leaderboard.winner(); winner != nullptr && !winner->stale && winner->measured_at >= since) {
    past.winner = {candidate_of(*winner), winner->time.median};
  }
  return past;
}

}  // namespace gemmtune
