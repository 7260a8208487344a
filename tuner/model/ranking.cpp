#include "tuner/model/ranking.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "kernels/registry.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

// Doubts are added to the logarithm of a time, in full where no measurement supports the prediction.
constexpr double kDoubt = 0.15;
/// A database must not make things worse, so it needs evidence or a wide margin to displace the choice without it.
constexpr double kDoubtOfChange = 0.5;
/// The best of many predictions tends to be a lucky one, and no measurement has put such a program forward.
constexpr double kDoubtOfOtherProgram = 0.05;

/// This many of the best candidates are also tried with other tiles, but only one of each kernel.
constexpr std::size_t kLeadersAdapted = 2;
/// A shorter call takes about as long as its launch, whatever its tile.
constexpr Seconds kShortestAdapted{10e-6};

std::vector<RankedCandidate> candidates_of(const std::vector<Suggestion>& suggestions) {
  std::vector<RankedCandidate> candidates;
  candidates.reserve(suggestions.size());
  for (const Suggestion& one : suggestions) candidates.push_back({one.timing->candidate, {}, 0, one.timing->row});
  return candidates;
}

/// An adaptable parameter either changes only the launches, or asks for another program.
bool adapts_launch(const Manifest& manifest, const std::string& name) {
  return std::ranges::count(manifest.adaptable, name) > 0 && std::ranges::count(manifest.launch_only, name) > 0;
}

/// The candidate with other tiles.
std::vector<RankedCandidate> other_programs(const RankedCandidate& leader, const Problem& problem,
                                            const Device& device) {
  const Manifest& manifest = *leader.candidate.variant->manifest;
  if (std::ranges::all_of(manifest.adaptable, [&](const std::string& name) { return adapts_launch(manifest, name); }))
    return {};
  const Space space = variant_space(manifest, problem, device, {}).space;
  std::vector<RankedCandidate> others;
  for (const Point& point : adapted_programs(manifest, space, leader.candidate.configuration))
    others.emplace_back(leader).candidate.configuration = space.configuration(point);
  return others;
}

/// Gives each parameter that adapts the launches the value that is predicted to be fastest.
std::optional<PredictedTime> adapt(Candidate& candidate, const Predictions& predictions, const Problem& problem,
                                   const Evidence& evidence) {
  // A smaller gain is within the noise of the measurement that put the candidate forward.
  constexpr double kWorthChanging = 0.97;
  // The values rise, and past one that is this much slower than the best before it the rest are slower still.
  constexpr double kPastTheBest = 1.5;
  const Manifest& manifest = *candidate.variant->manifest;
  if (!evidence.objection(candidate, problem).empty() || !suits(manifest, problem, evidence.device()))
    return std::nullopt;
  std::optional<PredictedTime> best = predictions.of(candidate);
  for (const Parameter& parameter : manifest.parameters) {
    if (!best || !adapts_launch(manifest, parameter.name)) continue;
    Candidate other = candidate;
    Seconds least = kForever;
    for (const std::int64_t value : parameter.values) {
      other.configuration[parameter.name] = value;
      const auto prediction = predictions.of(other);
      if (!prediction) continue;
      if (prediction->time > kPastTheBest * least) break;
      least = std::min(least, prediction->time);
      if (prediction->time < kWorthChanging * best->time && evidence.objection(other, problem).empty())
        std::tie(candidate, best) = std::tie(other, prediction);
    }
  }
  return best;
}

bool has_won_nearest(const Variant& kernel, const PerformanceModel& model, const Problem& problem) {
  const std::vector<Suggestion> nearest_first = model.suggest(problem, Provenance::own);
  return !nearest_first.empty() && nearest_first.front().timing->candidate.variant->name == kernel.name;
}

/// Drops repeats and those that cannot run, adds the leaders' other programs, and sorts them all.
template <typename Doubt>
void sort_by_prediction(std::vector<RankedCandidate>& candidates, const PerformanceModel& model, const Problem& problem,
                        const Evidence& evidence, const Doubt& doubt) {
  const Predictions predictions = model.predict(problem);
  std::set<std::string> seen;
  std::vector<RankedCandidate> kept;
  const auto add = [&](std::vector<RankedCandidate> more, double least_doubt) {
    for (RankedCandidate& one : more) {
      const Variant& kernel = *one.candidate.variant;
      Configuration fixed = one.candidate.configuration;
      std::erase_if(fixed, [&](const auto& setting) { return adapts_launch(*kernel.manifest, setting.first); });
      if (!seen.insert(kernel.hash + describe(fixed)).second) continue;
      if (kernel.manifest->must_win && !has_won_nearest(kernel, model, problem)) continue;
      const auto prediction = adapt(one.candidate, predictions, problem, evidence);
      if (!prediction) continue;
      one.predicted = prediction->time;
      one.score = std::log(prediction->time.count()) + std::max(kDoubt * (1 - prediction->support), least_doubt) +
                  doubt(one.candidate, *prediction);
      kept.push_back(std::move(one));
    }
    std::ranges::stable_sort(kept, {}, &RankedCandidate::score);
  };
  add(std::move(candidates), 0);
  // The winners of nearby problems have tiles for those, which may leave this one's last wave half empty.
  const std::span leaders = std::span(kept).first(std::min(kLeadersAdapted, kept.size()));
  std::set<std::string> adapted;
  for (const RankedCandidate& leader : std::vector(leaders.begin(), leaders.end())) {
    if (leader.predicted > kShortestAdapted && adapted.insert(leader.candidate.variant->name).second)
      add(other_programs(leader, problem, evidence.device()), kDoubtOfOtherProgram);
  }
  candidates = std::move(kept);
}

}  // namespace

CandidateRanking::CandidateRanking(const Evidence& evidence, Precision precision,
                                   const std::vector<ProblemTimings>& references, std::vector<ProblemTimings> own)
    : evidence_(evidence), built_in_(evidence.device(), {"", precision}, references, {}) {
  if (!own.empty()) with_database_.emplace(evidence.device(), Kind("", precision), references, std::move(own));
}

std::vector<RankedCandidate> CandidateRanking::defaults(const Problem& problem) const {
  const Device& device = evidence_.device();
  std::vector<RankedCandidate> candidates = candidates_of(built_in_.suggest(problem, Provenance::references));
  for (const SharedVariant& kernel : built_in_kernels()) {
    const Manifest& manifest = *kernel->manifest;
    // The library's check cannot outlive a hang, so a kernel for particular hardware must have run on its like.
    const bool trusted =
        manifest.requirements.empty() || (with_database_ ? *with_database_ : built_in_).has_run(*kernel);
    if (!trusted || !suits(manifest, problem, device)) continue;
    const VariantSpace options = variant_space(manifest, problem, device, {});
    for (const Point& start : options.starts) candidates.push_back({{kernel, options.space.configuration(start)}});
  }
  return candidates;
}

std::vector<RankedCandidate> CandidateRanking::rank(const Problem& problem,
                                                    std::span<const RankedCandidate> more) const {
  std::vector<RankedCandidate> candidates = defaults(problem);
  if (!with_database_) candidates.insert(candidates.end(), more.begin(), more.end());
  sort_by_prediction(candidates, built_in_, problem, evidence_,
                     [](const Candidate&, const PredictedTime&) { return 0.0; });
  if (!with_database_) return candidates;

  const std::string incumbent = candidates.empty() ? "" : build_of(candidates.front().candidate);
  std::vector<RankedCandidate> all = candidates_of(with_database_->suggest(problem, Provenance::own));
  all.insert(all.end(), candidates.begin(), candidates.end());
  all.insert(all.end(), more.begin(), more.end());
  sort_by_prediction(all, *with_database_, problem, evidence_,
                     [&](const Candidate& one, const PredictedTime& prediction) {
                       return build_of(one) == incumbent ? 0 : kDoubtOfChange * (1 - prediction.own_support);
                     });
  return all;
}

}  // namespace gemmtune
