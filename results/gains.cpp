#include "results/gains.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <tuple>

namespace gemmtune {
namespace {

/// The problems of one class share the problem that they are estimated from, which keeps the search for it short.
using SizeClass = std::tuple<Precision, std::array<int, 4>, bool, bool>;

SizeClass size_class_of(const Problem& problem) {
  const auto bits = [](std::int64_t size) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size)));
  };
  return {problem.precision,
          {bits(problem.m), bits(problem.n), bits(problem.k), bits(problem.batch)},
          problem.trans_a,
          problem.trans_b};
}

struct TimePair {
  const Problem* problem = nullptr;
  Seconds own{};
  Seconds library{};
};

/// For each problem that was tried, the best correct row; null if all failed.
using BestRows = std::map<Problem, const Row*>;

void note_row(BestRows& rows, const Row& row) {
  const Row*& best = rows[row.problem->problem];
  if (best == nullptr && row.status == Status::ok) best = &row;
}

const TimePair* nearest_pair(const Problem& problem, const std::map<SizeClass, TimePair>& pairs) {
  const TimePair* nearest = nullptr;
  double least = 0;
  for (const auto& entry : pairs) {
    const Problem& other = *entry.second.problem;
    if (other.precision != problem.precision) continue;
    if (const double apart = distance(problem, other); nearest == nullptr || apart < least) {
      nearest = &entry.second;
      least = apart;
    }
  }
  return nearest;
}

LibraryGain gain_over(const BestRows& own, const BestRows& library, const std::vector<WeightedProblem>& workload) {
  LibraryGain gain;
  const auto add = [&](const TimePair& pair, double factor) {
    gain.own_time += factor * pair.own;
    gain.library_time += factor * pair.library;
  };
  std::map<SizeClass, TimePair> pairs;
  std::map<SizeClass, std::vector<WeightedProblem>> untimed;
  for (const WeightedProblem& one : workload) {
    const auto ours = own.find(*one.problem);
    const auto theirs = library.find(*one.problem);
    const bool failed =
        (ours != own.end() && ours->second == nullptr) || (theirs != library.end() && theirs->second == nullptr);
    if (!failed && ours != own.end() && theirs != library.end()) {
      const TimePair pair{one.problem, ours->second->time.median, theirs->second->time.median};
      add(pair, one.weight);
      if (one.problem->is_gemm()) pairs.emplace(size_class_of(*one.problem), pair);
      ++gain.measured;
    } else if (!failed && one.problem->is_gemm()) {
      untimed[size_class_of(*one.problem)].push_back(one);
    }
  }
  for (const auto& [size_class, problems] : untimed) {
    const TimePair* pair =
        pairs.contains(size_class) ? &pairs.at(size_class) : nearest_pair(*problems.front().problem, pairs);
    if (pair == nullptr) continue;
    for (const WeightedProblem& one : problems) add(*pair, one.weight * flops(*one.problem) / flops(*pair->problem));
    gain.estimated += problems.size();
  }
  gain.left_out = workload.size() - gain.measured - gain.estimated;
  return gain;
}

}  // namespace

std::vector<LibraryGain> library_gains(const std::vector<Leaderboard>& leaderboards, const StoredDevice& device,
                                       const std::vector<WeightedProblem>& workload) {
  BestRows kernels;
  std::map<std::pair<bool, std::string>, BestRows> libraries;
  for (const Leaderboard& leaderboard : leaderboards) {
    const Device& place = leaderboard.device->device;
    const bool on_host = place.type == DeviceType::host;
    if (leaderboard.device != &device && !(on_host && place.host == device.device.host)) continue;
    const auto note = [&](const Row* row) {
      const Variant& variant = *row->variant;
      // A candidate that was skipped for lack of time has not failed.
      if (row->status == Status::skipped) return;
      note_row(variant.kind == VariantKind::kernel ? kernels : libraries[{on_host, variant.name}], *row);
    };
    std::ranges::for_each(leaderboard.ranking, note);
    std::ranges::for_each(leaderboard.latest, note);
  }
  std::vector<LibraryGain> gains;
  for (const auto& [key, rows] : libraries) {
    LibraryGain gain = gain_over(kernels, rows, workload);
    std::tie(gain.on_host, gain.library) = key;
    if (gain.measured > 0) gains.push_back(std::move(gain));
  }
  return gains;
}

}  // namespace gemmtune
