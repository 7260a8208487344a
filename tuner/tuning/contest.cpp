#include "tuner/tuning/contest.h"

#include <algorithm>
#include <cmath>

namespace gemmtune {
namespace {

/// Neighbours in a space tend to fail together, so after the first count the search turns to random points, and only
/// after the second is the variant given up.
constexpr int kSuspiciousFailures = 8;
constexpr int kHopelessFailures = 32;

std::optional<Point> point_in(const Entry& entry, const Space& space, const Candidate& candidate) {
  if (entry.variant->hash != candidate.variant->hash || entry.options.starts.empty()) return std::nullopt;
  auto point = space.point(candidate.configuration);
  return point && space.broken_rule(*point) == nullptr ? point : std::nullopt;
}

}  // namespace

Contest::Contest(const Assignment& assignment, const Settings& settings, std::size_t depth)
    : assignment_(assignment), evals_(settings.evals) {
  // With hundreds under way, one more result changes little, and a fit for each choice would leave devices waiting.
  const std::size_t picks_per_fit = std::clamp<std::size_t>(depth / 64, 1, 16);
  for (const Entry& entry : assignment.entries) {
    const std::string salt = fmt::format("{} {} {}", settings.seed, problem_id(problem()), entry.variant->name);
    const std::uint64_t seed = std::stoull(fingerprint(salt), nullptr, 16);
    arms_.push_back({&entry, make_strategy(settings.strategy, entry.options.space, seed, picks_per_fit)});
    arms_.back().exhausted = entry.options.starts.empty();
    if (!arms_.back().exhausted) required_.emplace_back(arms_.size() - 1, entry.options.starts.front());
  }
  for (const auto points : {&Options::named, &Options::starts}) {
    for (std::size_t place = 0; place < arms_.size(); ++place) {
      for (const Point& point : arms_[place].entry->options.*points) required_.emplace_back(place, point);
    }
  }
}

void Contest::restore(const Candidate& candidate, std::optional<Seconds> time) {
  refused_.insert(describe(candidate));
  for (Arm& arm : arms_) {
    if (point_in(*arm.entry, arm.entry->options.allowed, candidate) && claim(arm, candidate)) record(candidate, time);
  }
}

void Contest::suggest_precedents(const std::vector<Precedent>& precedents) {
  // Further than this, a precedent says less than the manifest's own starts.
  constexpr double kFarthest = 6;
  for (Arm& arm : arms_) {
    std::vector<std::pair<double, const Precedent*>> near;
    for (const Precedent& one : precedents) {
      if (one.variant != arm.entry->variant->name) continue;
      const double apart = distance(one.problem, problem()) + one.place / 2.0 + (one.device == device().name ? 0 : 2);
      if (apart <= kFarthest) near.emplace_back(apart, &one);
    }
    std::ranges::stable_sort(near, {}, [](const auto& one) { return one.first; });
    std::set<Point> suggested;
    for (const auto& [apart, precedent] : near) {
      const auto point = point_in(*arm.entry, arm.entry->options.space, {arm.entry->variant, precedent->configuration});
      if (point && suggested.insert(*point).second) arm.strategy->suggest(*point);
      if (suggested.size() == kWarmStarts) break;
    }
  }
}

std::vector<std::pair<Candidate, std::string>> Contest::take_refusals() {
  std::vector<std::pair<Candidate, std::string>> result;
  for (const Entry& entry : assignment_.entries) {
    for (const Refusal& refusal : entry.options.refused) {
      const Candidate candidate{entry.variant, refusal.configuration};
      if (refused_.insert(describe(candidate)).second) result.emplace_back(candidate, refusal.reason);
    }
  }
  return result;
}

bool Contest::has_room(std::size_t spare) const { return !evals_ || tried_.size() + spare < *evals_; }

bool Contest::claim(Arm& arm, const Candidate& candidate) {
  if (!tried_.insert(describe(candidate)).second) return false;
  pending_.insert(describe(candidate));
  arm.spent += cost_of(arm.best.value_or(Seconds(0)));
  return true;
}

std::optional<Candidate> Contest::next_required() {
  while (!required_.empty() && has_room(0)) {
    Arm& arm = arms_[required_.front().first];
    Candidate candidate{arm.entry->variant, arm.entry->options.space.configuration(required_.front().second)};
    required_.pop_front();
    if (claim(arm, candidate)) return candidate;
  }
  required_.clear();
  return std::nullopt;
}

double Contest::urgency(const Arm& arm) const {
  if (arm.exhausted) return -1;
  // A variant's best so far understates it while few of its points are known.
  const double optimism = 1 + 1 / std::sqrt(1 + arm.results);
  const double promise = arm.best && best_time() ? std::pow(std::min(optimism * (*best_time() / *arm.best), 1.0), 6)
                                                 : 1 / (1 + arm.results * arm.results);
  return promise / (arm.spent + cost_of(arm.best.value_or(Seconds(0)))).count();
}

std::optional<Candidate> Contest::next_searched(std::size_t spare) {
  while (has_room(spare)) {
    if (const auto precedents = std::exchange(precedents_, nullptr)) suggest_precedents(*precedents);
    Arm& arm = *std::ranges::max_element(arms_, {}, [&](const Arm& one) { return urgency(one); });
    if (arm.exhausted) break;
    const auto point =
        arm.same_failures >= kSuspiciousFailures && !arm.best ? arm.strategy->ask_anywhere() : arm.strategy->ask();
    arm.exhausted = !point;
    if (!point) continue;
    Candidate candidate{arm.entry->variant, arm.entry->options.space.configuration(*point)};
    if (claim(arm, candidate)) return candidate;
  }
  return std::nullopt;
}

bool Contest::admit(const Candidate& candidate, Space Options::*space, std::size_t spare) {
  return has_room(spare) && std::ranges::any_of(arms_, [&](Arm& arm) {
           return point_in(*arm.entry, arm.entry->options.*space, candidate) && claim(arm, candidate);
         });
}

void Contest::record(const Candidate& candidate, std::optional<Seconds> time) {
  pending_.erase(describe(candidate));
  for (Arm& arm : arms_) {
    const auto point = point_in(*arm.entry, arm.entry->options.allowed, candidate);
    if (!point) continue;
    arm.strategy->tell(*point, time);
    ++arm.results;
    if (time) arm.best = std::min(*time, arm.best.value_or(kForever));
  }
  if (time) ranking_.insert(std::ranges::upper_bound(ranking_, *time, {}, &Timed::time), {candidate, *time});
}

bool Contest::gives_up_after(const Candidate& candidate, const Measurement& failure) {
  // These two were never launched, and say nothing against the kernel.
  if (failure.status == Status::unsupported || failure.status == Status::skipped) return false;
  const std::string cause = name_of(failure.status) + without_numbers(failure.reason);
  bool gave_up = false;
  for (Arm& arm : arms_) {
    if (arm.best || arm.exhausted || !point_in(*arm.entry, arm.entry->options.allowed, candidate)) continue;
    arm.same_failures = std::exchange(arm.last_failure, cause) == cause ? arm.same_failures + 1 : 1;
    arm.exhausted = arm.same_failures >= kHopelessFailures;
    gave_up = gave_up || arm.exhausted;
  }
  return gave_up;
}

void Contest::disqualify(const Candidate& candidate) {
  std::erase_if(ranking_, [&](const Timed& one) { return describe(one.candidate) == describe(candidate); });
}

void Contest::abandon_pending() {
  for (const std::string& candidate : std::exchange(pending_, {})) tried_.erase(candidate);
}

std::optional<Seconds> Contest::best_time() const {
  return ranking_.empty() ? std::nullopt : std::optional(ranking_.front().time);
}

std::optional<Seconds> Contest::time_of(const Candidate& candidate) const {
  const auto found = std::ranges::find_if(ranking_, [&](const Timed& one) {
    return one.candidate.variant->hash == candidate.variant->hash &&
           one.candidate.configuration == candidate.configuration;
  });
  return found == ranking_.end() ? std::nullopt : std::optional(found->time);
}

int Contest::iterations_for(const Variant& variant) const {
  int most = 0;
  for (const Entry& entry : assignment_.entries) {
    if (entry.variant->hash == variant.hash) most = std::max(most, entry.iterations);
  }
  return most;
}

Seconds Contest::spent() const {
  Seconds sum{};
  for (const Arm& arm : arms_) sum += arm.spent;
  return sum;
}

Seconds Contest::cost_of(Seconds launch) const {
  constexpr double kBytesCheckedInSecond = 1e10;
  const auto [a, b, c] = matrix_bytes(problem());
  // A GPU's builds run beside its launches; a processor's do not.
  const Seconds build(runs_on_host_cores(device()) ? 0.7 : 0.05);
  return build + Seconds((a + b + c) / kBytesCheckedInSecond) + 3 * launch;
}

}  // namespace gemmtune
