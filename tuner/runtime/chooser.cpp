#include "tuner/runtime/chooser.h"

#include <algorithm>
#include <cmath>
#include <set>
#include "kernels/registry.h"
#include "results/staleness.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

/// Scores are distances between problems, where a doubling of one size counts about 1.
constexpr double kSameProblem = -100;
constexpr double kLagWeight = 4;  ///< For taking twice as long as the shape's fastest kernel.
constexpr double kStale = 1;
constexpr double kTieBreak = 0.01;
constexpr double kNearReference = 2;
constexpr double kFar = 100;

/// Whether a kernel sees the same matrices in both.
bool is_same(const Problem& tuned, const Problem& problem) {
  Problem other = as_row_major(problem);
  std::tie(other.alpha, other.beta, other.cache) = std::tie(tuned.alpha, tuned.beta, tuned.cache);
  return as_row_major(tuned) == other;
}

/// A user's kernel may simply ignore what its checked problem did not use.
bool covers(const Problem& checked, const Problem& wanted) {
  const auto uses = [](const Problem& given) {
    const Problem p = as_row_major(given);
    return std::array{p.trans_a,
                      !p.trans_a,
                      p.trans_b,
                      !p.trans_b,
                      p.alpha != 1,
                      p.beta != 0,
                      p.beta != 1,
                      p.batch > 1,
                      p.lda != storage_of_a(p).length,
                      p.ldb != storage_of_b(p).length,
                      p.ldc != storage_of_c(p).length};
  };
  return std::ranges::equal(uses(checked), uses(wanted), std::greater_equal());
}

bool is_stale(const Row& row, const Device& device) { return row.stale || row.driver != device.driver; }

bool has_whole_groups(const Launch& launch) {
  return std::equal(launch.local.begin(), launch.local.end(), launch.global.begin(),
                    [](auto local, auto global) { return global % local == 0; });
}

std::string reason_for(const Row& row, const Leaderboard& leaderboard, Origin origin, const Device& device) {
  std::string reason = origin == Origin::tuned
                           ? "tuned for this problem"
                           : "tuned for the nearest problem that fits, " + describe(row.problem->problem);
  if (const Variant& winner = *leaderboard.winner()->variant; winner.kind != VariantKind::kernel) {
    reason += fmt::format("; {} won there, and this is the best kernel", winner.name);
  }
  if (row.driver != device.driver) return reason + fmt::format("; stale: measured under the driver {}", row.driver);
  return row.stale ? reason + "; stale: its source or driver has changed since" : reason;
}

}  // namespace

Problem with_plain_factors(Problem problem) {
  for (double* factor : {&problem.alpha, &problem.beta}) *factor = *factor == 0 ? 0 : *factor == 1 ? 1 : 0.5;
  return problem;
}

Chooser::Chooser(Snapshot snapshot) : snapshot_(std::move(snapshot)), references_(reference_warm_starts()) {
  mark_changed_kernels(snapshot_);
  leaderboards_ = leaderboards_of(snapshot_);
}

std::vector<Chooser::Offer> Chooser::measured(const Problem& problem, const Device& device) const {
  const std::string id = device_id(device);
  std::vector<Offer> offers;
  for (const Leaderboard& leaderboard : leaderboards_) {
    const Problem& tuned = leaderboard.problem->problem;
    if (leaderboard.device->device.name != device.name || tuned.precision != problem.precision ||
        tuned.family != problem.family)
      continue;
    const Row* fastest = nullptr;
    for (const Row* row : leaderboard.leaders()) {
      if (row->variant->kind != VariantKind::kernel) continue;
      if (fastest == nullptr) fastest = row;
      if (row->variant->given && !covers(tuned, problem)) continue;
      const double apart = is_same(tuned, problem) ? kSameProblem : distance(tuned, problem);
      const double lag = std::max(0.0, std::log2(row->time.median / fastest->time.median));
      const double doubt = (is_stale(*row, device) ? kStale : 0) + (leaderboard.device->id == id ? 0 : kTieBreak) +
                           (tuned.cache == problem.cache ? 0 : kTieBreak) +
                           ((tuned.beta == 0) == (problem.beta == 0) ? 0 : kTieBreak);
      offers.push_back(
          {apart + kLagWeight * lag + doubt + (row->stale && !fastest->stale ? kLagWeight : 0), row, &leaderboard});
    }
  }
  std::ranges::stable_sort(offers, {}, &Offer::score);
  return offers;
}

std::vector<Chooser::Offer> Chooser::defaults(const Problem& problem, const Device& device) const {
  // Which variant suits a shape does not depend on which of its sides is the thin one.
  Problem mirrored = problem;
  std::swap(mirrored.m, mirrored.n);
  std::vector<Offer> offers;
  for (const SharedVariant& variant : built_in_kernels()) {
    const Variant& kernel = *variant;
    double nearest_win = kFar;
    for (const WarmStart& one : references_) {
      if (!one.wins || one.variant != kernel.name) continue;
      const double apart = distance(one.problem, problem);
      nearest_win = std::min({nearest_win, apart, distance(one.problem, mirrored)});
      if (one.device == device.name && one.problem.precision == problem.precision && apart <= kNearReference) {
        offers.push_back({.score = apart - kFar, .built_in = {variant, one.configuration}});
      }
    }
    // A kernel for particular hardware is trusted unchecked only on a model where it has been checked.
    const Manifest& manifest = *kernel.manifest;
    const bool proven = std::ranges::any_of(
        references_, [&](const WarmStart& one) { return one.device == device.name && one.variant == kernel.name; });
    if ((!manifest.requirements.empty() && !proven) || !suits(manifest, problem, device)) continue;
    const VariantSpace options = variant_space(manifest, problem, device, {});
    if (options.starts.empty()) continue;
    offers.push_back({.score = nearest_win - kTieBreak * static_cast<double>(manifest.priority),
                      .built_in = {variant, options.space.configuration(options.starts.front())}});
  }
  std::ranges::stable_sort(offers, {}, &Offer::score);
  return offers;
}

std::optional<Choice> Chooser::fit(const Offer& offer, const Problem& problem, const Device& device) const {
  Choice choice{offer.row != nullptr ? candidate_of(*offer.row) : offer.built_in, Origin::built_in, offer.row};
  if (offer.row != nullptr) {
    choice.origin = is_same(offer.row->problem->problem, problem) ? Origin::tuned : Origin::nearest;
    choice.stale = is_stale(*offer.row, device);
    choice.reason = reason_for(*offer.row, *offer.leaderboard, choice.origin, device);
  }
  const Manifest& manifest = *choice.candidate.variant->manifest;
  choice.ptx_target = manifest.ptx_target;
  try {
    if (choice.origin != Origin::tuned && !suits(manifest, problem, device)) return std::nullopt;
    if (!allows(manifest, problem, device, choice.candidate.configuration)) return std::nullopt;
    choice.call = plan_call(manifest, problem, device, choice.candidate.configuration);
  } catch (const InputError&) {
    return std::nullopt;  // An expression has no value for this shape.
  }
  return std::ranges::all_of(choice.call.launches, has_whole_groups) ? std::optional(std::move(choice)) : std::nullopt;
}

Choice Chooser::choose(const Problem& problem, const Device& device,
                       const std::function<std::string(const Choice&)>& refusal) const {
  const bool known = std::ranges::any_of(
      leaderboards_, [&](const Leaderboard& one) { return one.device->device.name == device.name; });
  std::string trouble;
  std::set<std::string> refused;
  for (const auto source : {&Chooser::measured, &Chooser::defaults}) {
    for (const Offer& offer : (this->*source)(problem, device)) {
      auto choice = fit(offer, problem, device);
      if (!choice || !refused.insert(describe(choice->candidate)).second) continue;
      if (choice->origin == Origin::built_in) {
        choice->reason = known ? "a built-in default: no tuned kernel fits this problem"
                               : "a built-in default: nothing is tuned on this device";
      }
      choice->reason += trouble;
      const std::string why = refusal ? refusal(*choice) : "";
      if (why.empty()) return *choice;
      if (trouble.empty())
        trouble = fmt::format("; {} was preferred, but failed: {}", choice->candidate.variant->name, why);
    }
  }
  throw InputError("no kernel can run {} on {}{}", describe(problem), device.name, trouble);
}

}  // namespace gemmtune
