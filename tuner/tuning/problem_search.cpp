#include "tuner/tuning/problem_search.h"

#include <algorithm>
#include <cmath>

#include "tuner/search/cheapest.h"

namespace gemmtune {
namespace {

/// Neighbours in a space tend to fail together, so after the first count the search turns to random points, and only
/// after the second is the variant given up.
constexpr int kSuspiciousFailures = 8;
constexpr int kHopelessFailures = 32;
/// About what it takes to try the defaults and the warm starts of the variants that may win.
constexpr std::size_t kShortSearch = 16;

std::optional<Point> point_in(const Entry& entry, const Space& space, const Candidate& candidate) {
  if (entry.variant->hash != candidate.variant->hash || entry.options.starts.empty()) return std::nullopt;
  auto point = space.point(candidate.configuration);
  return point && space.broken_rule(*point) == nullptr ? point : std::nullopt;
}

/// What is timed mainly to be compared with: a kernel that shows a technique, or a library that compiles for long.
bool is_for_comparison(const Entry& entry) {
  const Variant& variant = *entry.variant;
  if (entry.named || variant.given) return false;
  return variant.kind == VariantKind::kernel
             ? variant.manifest->priority < 0
             : variant.kind == VariantKind::clblast || variant.kind == VariantKind::clblas;
}

bool is_among(VariantSet set, const Entry& entry) {
  const VariantKind kind = entry.variant->kind;
  switch (set) {
    case VariantSet::all: break;
    case VariantSet::host_libraries: return kind == VariantKind::cblas;
    case VariantSet::device_libraries: return kind != VariantKind::kernel && kind != VariantKind::cblas;
    case VariantSet::contenders: return entry.variant->manifest != nullptr && !is_for_comparison(entry);
    case VariantSet::contenders_and_libraries: return kind != VariantKind::kernel || !is_for_comparison(entry);
  }
  return true;
}

}  // namespace

bool allows(const Assignment& assignment, const Candidate& candidate, Space VariantSpace::*space) {
  return std::ranges::any_of(assignment.entries, [&](const Entry& entry) {
    return point_in(entry, entry.options.*space, candidate).has_value();
  });
}

ProblemSearch::ProblemSearch(const Assignment& assignment, const Settings& settings, const RunPhase& phase,
                             std::size_t depth, const std::vector<Candidate>& first)
    : assignment_(assignment), evals_(settings.evals), operand_bytes_(allocated_bytes(assignment.request.problem)) {
  // With hundreds under way, one more result changes little, and a fit for each choice would leave devices waiting.
  const std::size_t picks_per_fit = std::clamp<std::size_t>(depth / 64, 1, 16);
  // If the clock ends the search, the contenders come first.
  const bool postpones = phase.source == CandidateSource::search && settings.budget && !settings.evals;
  for (const Entry& entry : assignment.entries) {
    const std::string salt = fmt::format("{} {} {}", settings.seed, problem_id(problem()), entry.variant->name);
    const std::uint64_t seed = std::stoull(fingerprint(salt), nullptr, 16);
    variants_.push_back({&entry, make_strategy(settings.strategy, entry.options.space, seed, picks_per_fit)});
    variants_.back().exhausted = entry.options.starts.empty() || !is_among(phase.variants, entry);
    variants_.back().postponed = postpones && is_for_comparison(entry);
  }
  const auto for_each_open = [&](const auto& work) {
    for (std::size_t place = 0; place < variants_.size(); ++place) {
      if (!variants_[place].exhausted) work(place, *variants_[place].entry);
    }
  };
  for (const Candidate& candidate : first) {
    for_each_open([&](std::size_t place, const Entry& entry) {
      if (const auto point = point_in(entry, entry.options.allowed, candidate)) required_.emplace_back(place, *point);
    });
  }
  for_each_open([&](std::size_t place, const Entry& entry) {
    (variants_[place].postponed ? postponed_ : required_).emplace_back(place, entry.options.starts.front());
  });
  if (phase.source == CandidateSource::defaults || phase.source == CandidateSource::winners) return;
  for_each_open([&](std::size_t place, const Entry& entry) {
    for (const Point& point : entry.options.named) required_.emplace_back(place, point);
  });
  for_each_open([&](std::size_t place, const Entry& entry) {
    for (const Point& point : std::span(entry.options.starts).subspan(1))
      (postpones ? postponed_ : required_).emplace_back(place, point);
  });
}

void ProblemSearch::restore(const Candidate& candidate, std::optional<Seconds> time) {
  refused_.insert(describe(candidate));
  for (VariantSearch& variant : variants_) {
    if (point_in(*variant.entry, variant.entry->options.allowed, candidate) && claim(variant, candidate))
      record(candidate, time);
  }
}

void ProblemSearch::suggest_warm_starts(const PerformanceModel& model) {
  // Further than this, a warm start says less than the manifest's own starts.
  constexpr double kFarthest = 6;
  // A runner-up says as much as the winner of a problem that is a little further away.
  const auto remoteness = [](const Suggestion& one) { return one.distance + static_cast<double>(one.place) / 2; };
  // A calibrated cost would lead back to what was measured, which is suggested already.
  const PerformanceModel uncalibrated(device(), kind_of(problem()), {}, {});
  const Predictions predictions = uncalibrated.predict(problem());
  for (VariantSearch& variant : variants_) {
    const Entry& entry = *variant.entry;
    if (variant.exhausted || entry.variant->manifest == nullptr) continue;
    const Space& space = entry.options.space;
    std::vector<Suggestion> suggestions = model.suggest(problem(), Provenance::any, entry.variant->name);
    std::ranges::stable_sort(suggestions, {}, remoteness);
    std::set<Point> suggested;
    for (const Suggestion& one : suggestions) {
      if (remoteness(one) > kFarthest || suggested.size() == kWarmStarts) break;
      const auto point = point_in(entry, space, {entry.variant, one.timing->candidate.configuration});
      if (point && suggested.insert(*point).second) variant.strategy->suggest(*point);
    }
    for (const Point& point : entry.options.starts) variant.strategy->suggest(point);
    if (entry.variant->manifest->costs.empty()) continue;
    const auto time_at = [&](const Point& point) {
      const auto predicted = predictions.of({entry.variant, space.configuration(point)});
      return (predicted ? predicted->time : kForever).count();
    };
    const Point& start = entry.options.starts.front();
    const std::vector<Point> tiles = adapted_programs(*entry.variant->manifest, space, space.configuration(start));
    for (const Point& point : cheapest_points(space, start, tiles, time_at)) variant.strategy->suggest(point);
  }
}

std::vector<std::pair<Candidate, std::string>> ProblemSearch::take_refusals() {
  std::vector<std::pair<Candidate, std::string>> result;
  for (const Entry& entry : assignment_.entries) {
    for (const Refusal& refusal : entry.options.refused) {
      const Candidate candidate{entry.variant, refusal.configuration};
      if (refused_.insert(describe(candidate)).second) result.emplace_back(candidate, refusal.reason);
    }
  }
  return result;
}

bool ProblemSearch::is_time_for_postponed() const {
  return !postponed_.empty() && (tried_.size() >= kShortSearch || (ranking_.empty() && pending_.empty()));
}

void ProblemSearch::require_postponed() {
  std::ranges::move(std::exchange(postponed_, {}), std::back_inserter(required_));
  for (VariantSearch& variant : variants_) variant.postponed = false;
}

bool ProblemSearch::has_room(std::size_t spare) const { return !evals_ || tried_.size() + spare < *evals_; }

bool ProblemSearch::claim(VariantSearch& variant, const Candidate& candidate) {
  if (!tried_.insert(describe(candidate)).second) return false;
  pending_.insert(describe(candidate));
  variant.spent += cost_of(variant.best.value_or(Seconds(0)));
  return true;
}

std::optional<Candidate> ProblemSearch::next_required() {
  if (required_.empty() && is_time_for_postponed()) require_postponed();
  while (!required_.empty() && has_room(0)) {
    VariantSearch& variant = variants_[required_.front().first];
    Candidate candidate{variant.entry->variant, variant.entry->options.space.configuration(required_.front().second)};
    required_.pop_front();
    if (claim(variant, candidate)) return candidate;
  }
  required_.clear();
  return std::nullopt;
}

double ProblemSearch::urgency(const VariantSearch& variant) const {
  if (variant.exhausted || variant.postponed) return -1;
  // A variant's best so far understates it while few of its points are known.
  const double optimism = 1 + 1 / std::sqrt(1 + variant.results);
  // A variant that is 12% slower gets half as much of the search, and one that takes twice as long hardly any.
  constexpr double kSteepness = 6;
  const double promise = variant.best && best_time()
                             ? std::pow(std::min(optimism * (*best_time() / *variant.best), 1.0), kSteepness)
                             : 1 / (1 + variant.results * variant.results);
  // The user wants to know how fast it can be, whether or not it wins.
  const double least = !variant.best ? 0 : variant.entry->variant->given ? 1 : variant.entry->named ? 0.5 : 0;
  return std::max(promise, least) / (variant.spent + cost_of(variant.best.value_or(Seconds(0)))).count();
}

std::optional<Candidate> ProblemSearch::next_searched(std::size_t spare) {
  while (has_room(spare)) {
    if (const PerformanceModel* model = std::exchange(model_, nullptr)) suggest_warm_starts(*model);
    VariantSearch& variant =
        *std::ranges::max_element(variants_, {}, [&](const VariantSearch& one) { return urgency(one); });
    if (urgency(variant) < 0) {
      if (postponed_.empty()) break;
      require_postponed();
      if (auto candidate = next_required()) return candidate;
      continue;
    }
    const auto point = variant.same_failures >= kSuspiciousFailures && !variant.best ? variant.strategy->ask_anywhere()
                                                                                     : variant.strategy->ask();
    variant.exhausted = !point;
    if (!point) continue;
    Candidate candidate{variant.entry->variant, variant.entry->options.space.configuration(*point)};
    if (claim(variant, candidate)) return candidate;
  }
  return std::nullopt;
}

bool ProblemSearch::admit(const Candidate& candidate, Space VariantSpace::*space, std::size_t spare) {
  return has_room(spare) && std::ranges::any_of(variants_, [&](VariantSearch& variant) {
           return point_in(*variant.entry, variant.entry->options.*space, candidate) && claim(variant, candidate);
         });
}

void ProblemSearch::record(const Candidate& candidate, std::optional<Seconds> time) {
  pending_.erase(describe(candidate));
  for (VariantSearch& variant : variants_) {
    const auto point = point_in(*variant.entry, variant.entry->options.allowed, candidate);
    if (!point) continue;
    variant.strategy->tell(*point, time);
    ++variant.results;
    if (time) variant.best = std::min(*time, variant.best.value_or(kForever));
  }
  if (time) ranking_.insert(std::ranges::upper_bound(ranking_, *time, {}, &Timed::time), {candidate, *time});
}

bool ProblemSearch::gives_up_after(const Candidate& candidate, const Measurement& failure) {
  // These two were never launched, and say nothing against the kernel.
  if (failure.status == Status::unsupported || failure.status == Status::skipped) return false;
  const std::string cause = name_of(failure.status) + without_numbers(failure.reason);
  bool gave_up = false;
  for (VariantSearch& variant : variants_) {
    if (variant.best || variant.exhausted || !point_in(*variant.entry, variant.entry->options.allowed, candidate))
      continue;
    variant.same_failures = std::exchange(variant.last_failure, cause) == cause ? variant.same_failures + 1 : 1;
    variant.exhausted = variant.same_failures >= kHopelessFailures;
    gave_up = gave_up || variant.exhausted;
  }
  return gave_up;
}

void ProblemSearch::disqualify(const Candidate& candidate) {
  std::erase_if(ranking_, [&](const Timed& one) { return describe(one.candidate) == describe(candidate); });
}

void ProblemSearch::stop_at(const Candidate& candidate) {
  pending_.erase(describe(candidate));
  tried_.erase(describe(candidate));
  required_.clear();
  postponed_.clear();
  evals_ = 0;
}

void ProblemSearch::abandon_pending() {
  for (const std::string& candidate : std::exchange(pending_, {})) tried_.erase(candidate);
}

std::optional<Seconds> ProblemSearch::best_time() const {
  return ranking_.empty() ? std::nullopt : std::optional(ranking_.front().time);
}

std::optional<Seconds> ProblemSearch::time_of(const Candidate& candidate) const {
  const auto found = std::ranges::find_if(ranking_, [&](const Timed& one) {
    return one.candidate.variant->hash == candidate.variant->hash &&
           one.candidate.configuration == candidate.configuration;
  });
  return found == ranking_.end() ? std::nullopt : std::optional(found->time);
}

ProblemTimings ProblemSearch::winner() const {
  const auto best =
      std::ranges::find_if(ranking_, [](const Timed& one) { return one.candidate.variant->manifest != nullptr; });
  return {.problem = problem(), .device = device().name, .timings = {best, best == ranking_.end() ? best : best + 1}};
}

int ProblemSearch::iterations_for(const Variant& variant) const {
  int most = 0;
  for (const Entry& entry : assignment_.entries) {
    if (entry.variant->hash == variant.hash) most = std::max(most, entry.iterations);
  }
  return most;
}

Seconds ProblemSearch::spent() const {
  Seconds sum{};
  for (const VariantSearch& variant : variants_) sum += variant.spent;
  return sum;
}

Seconds ProblemSearch::cost_of(Seconds launch) const {
  constexpr double kBytesCheckedInSecond = 1e10;

  // A GPU's builds run beside its launches; a processor's do not.
  const Seconds build(runs_on_host_cores(device()) ? 0.7 : 0.05);
  return build + Seconds(operand_bytes_ / kBytesCheckedInSecond) + 3 * launch;
}

}  // namespace gemmtune
