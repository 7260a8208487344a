#include "tuner/model/chooser.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <set>
#include <utility>

#include "results/ranking/staleness.h"

namespace gemmtune {
namespace {

/// A tuned kernel gives way to one that was never tried on its problem only for a gain past the prediction's errors.
constexpr double kSureGain = 2;
/// In a smaller product the driver's launch weighs too much for a prediction to overrule a measurement.
constexpr double kLeastFlopsToOverrule = 5e7;

/// Each try costs a build, so a kernel that has been refused this often waits until the others have had their turn.
constexpr int kMostRefusals = 2;

/// Past kProgramLimit, a program is built only if all those at hand are this much slower. They are then made for
/// another kind of shape altogether, and there are only a few such kinds.
constexpr double kGainPastLimit = 4;
/// A large product repays a build much sooner. With the doubts in a score, this keeps its loss below a factor of two.
constexpr double kGainOfLargePastLimit = 1.6;
/// Up to a quarter more programs, it asks for less, since a program with few shapes should run each at full speed.
constexpr double kGainOfLargeNearLimit = 1.15;
/// A product is large if it has many operations, or takes long because its device is slow or it waits for memory.
constexpr double kLargeFlops = 1e9;
constexpr Seconds kLargeTime{100e-6};

/// What a program may lose for each promise that it was built without, as a logarithm.
constexpr double kLossOfPromise = 0.12;

/// Whether a kernel sees the same matrices in both.
bool is_same(const Problem& tuned, const Problem& problem) {
  if (tuned.gemm() == nullptr || problem.gemm() == nullptr) return tuned.work == problem.work;
  const Gemm first = as_row_major(as_gemm(tuned));
  Gemm other = as_row_major(as_gemm(problem));
  if (holds_for(first.precision, other.precision)) other.precision = first.precision;
  std::tie(other.alpha, other.beta) = std::tie(first.alpha, first.beta);
  return first == other;
}

std::string staleness_of(const Row& row, const Device& device) {
  if (row.driver != device.driver) return fmt::format("; stale: measured under the driver {}", row.driver);
  return row.stale ? "; stale: its source, driver or clock has changed since" : "";
}

/// The programs that were wrong or crashed with some launch. Another launch may well end the caller's process.
std::set<std::string> faulty_builds(std::span<const Leaderboard> leaderboards, const Device& device) {
  std::set<std::string> builds;
  const StoredDevice* last = nullptr;
  for (const Leaderboard& leaderboard : leaderboards) {
    if (std::exchange(last, leaderboard.device) == leaderboard.device || !is_same_model(last->device, device)) continue;
    for (const auto& [candidate, driver] : last->faults) {
      if (driver == device.driver && candidate.variant->manifest != nullptr) builds.insert(build_of(candidate));
    }
  }
  return builds;
}

/// Plans the choice's call. Says why not if an expression has no value for this shape.
std::string plan(Choice& choice, const Problem& problem, const Device& device) {
  choice.ptx_target = choice.candidate.variant->manifest->ptx_target;
  try {
    choice.call = plan_call(choice.candidate, problem, device);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

/// The promises that the wanted options make and the program lacks; nothing if it differs in any other way.
std::optional<int> promises_lacking(const BuiltKernel& program, const Choice& wanted) {
  const std::string& options = wanted.call.options;
  if (program.candidate.variant->hash != wanted.candidate.variant->hash || program.options.size() != options.size())
    return std::nullopt;
  std::string stronger = program.options;
  int lacking = 0;
  for (const std::string& name : wanted.candidate.variant->manifest->promises) {
    const std::string made = fmt::format(" -D{}=1", name);
    const std::size_t at = options.find(made);
    if (at == std::string::npos || stronger.compare(at, made.size(), made) == 0) continue;
    stronger[at + made.size() - 1] = '1';
    ++lacking;
  }
  return stronger == options ? std::optional(lacking) : std::nullopt;
}

/// Lets the choice share a program if that is better than a build, and returns what that adds to its score.
double share_program(Choice& choice, std::span<const BuiltKernel> built, bool is_large) {
  const bool is_near_limit = 4 * built.size() < 5 * kProgramLimit;
  double price = std::log(!is_large ? kGainPastLimit : is_near_limit ? kGainOfLargeNearLimit : kGainOfLargePastLimit);
  const BuiltKernel* shared = nullptr;
  for (const BuiltKernel& program : built) {
    const std::optional<int> lacking = promises_lacking(program, choice);
    if (lacking && *lacking * kLossOfPromise < price)
      std::tie(price, shared) = std::pair(*lacking * kLossOfPromise, &program);
  }
  if (shared != nullptr) choice.call.options = shared->options;
  return price;
}

}  // namespace

Gemm with_plain_factors(Gemm problem) {
  // A factor that the precision cannot take stays one that it cannot take.
  for (Factor* factor : {&problem.alpha, &problem.beta}) {
    if (*factor == 0 || *factor == 1) continue;
    *factor = is_integer(problem.precision) && is_whole(*factor) ? 2 : Factor(0.5, factor->im == 0 ? 0 : 0.5);
  }
  return problem;
}

Extent extent_for_choosing(const std::string& path) {
  constexpr std::uintmax_t kLargeFile = 32 << 20;
  std::error_code missing;  // Reading it says so.
  return std::filesystem::file_size(path, missing) < kLargeFile ? Extent::ranked : Extent::leaders;
}

/// All leaderboards at one moment, and what has been worked out from them.
class Chooser::Knowledge {
 public:
  Knowledge(std::vector<Leaderboard> leaderboards, Objective objective)
      : leaderboards_(std::move(leaderboards)), objective_(objective) {}

  [[nodiscard]] const std::vector<Leaderboard>& leaderboards() const { return leaderboards_; }
  const Evidence& evidence(const Device& device);
  std::vector<Choice> tuned(const Problem& problem, const Device& device);
  std::vector<Choice> ranked(const Problem& problem, const Device& device, std::span<const BuiltKernel> built);

 private:
  const CandidateRanking& ranking(const Device& device, Precision precision);
  std::vector<Choice> predicted(const Problem& problem, const Device& device, std::span<const BuiltKernel> built);

  std::vector<Leaderboard> leaderboards_;
  Objective objective_;
  std::mutex mutex_;
  std::map<std::string, Evidence> evidence_;  ///< By the device's id and driver.
  std::map<std::pair<const Evidence*, Precision>, CandidateRanking> rankings_;
};

const Evidence& Chooser::Knowledge::evidence(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return evidence_.try_emplace(device_id(device) + device.driver, leaderboards_, device).first->second;
}

const CandidateRanking& Chooser::Knowledge::ranking(const Device& device, Precision precision) {
  const Evidence& known = evidence(device);
  const std::scoped_lock lock(mutex_);
  if (const auto found = rankings_.find({&known, precision}); found != rankings_.end()) return found->second;
  return rankings_
      .try_emplace({&known, precision}, known, precision, reference_timings(device),
                   timings_in(leaderboards_, device, precision))
      .first->second;
}

std::vector<Choice> Chooser::Knowledge::tuned(const Problem& problem, const Device& device) {
  const Evidence& known = evidence(device);
  std::vector<Choice> choices;
  for (const Leaderboard& leaderboard : leaderboards_) {
    const Problem& tuned = leaderboard.problem->problem;
    if (!is_same(tuned, problem) || !is_same_model(leaderboard.device->device, device)) continue;
    std::set<std::string_view> served;  // The kernels whose best candidate without an objection has been found.
    for (const Row* row : leaderboard.ranking) {
      if (row->variant->kind != VariantKind::kernel || served.contains(row->variant->name)) continue;
      const Variant& winner = *leaderboard.winner()->variant;
      Choice choice{todays_candidate(*row), Origin::tuned, row, is_stale(*row, device), "tuned for this problem"};
      if (objective_ == Objective::energy && row->energy) choice.reason += ", by energy";
      if (winner.kind != VariantKind::kernel)
        choice.reason += fmt::format("; {} won there, and this is the best kernel", winner.name);
      choice.reason += staleness_of(*row, device);
      choice.time = row->time.median;
      choice.objection = known.objection(choice.candidate, problem);
      if (choice.objection.empty()) choice.objection = plan(choice, problem, device);
      if (choice.objection.empty()) served.insert(row->variant->name);
      choices.push_back(std::move(choice));
    }
  }
  std::ranges::stable_sort(choices, {}, [&, id = device_id(device)](const Choice& one) {
    const Problem& tuned = one.row->problem->problem;
    return std::tuple(one.stale, tuned.precision() != problem.precision(), one.row->device->id != id,
                      tuned.cache != problem.cache,
                      (gemm_columns(tuned).beta == 0) != (gemm_columns(problem).beta == 0));
  });
  return choices;
}

std::vector<Choice> Chooser::Knowledge::predicted(const Problem& problem, const Device& device,
                                                  std::span<const BuiltKernel> built) {
  if (problem.gemm() == nullptr) return {};
  const bool known = std::ranges::any_of(
      leaderboards_, [&](const Leaderboard& one) { return is_same_model(one.device->device, device); });
  if (built.size() < kProgramLimit) built = {};
  std::vector<RankedCandidate> at_hand;
  for (const BuiltKernel& one : built) at_hand.push_back({.candidate = one.candidate, .row = one.row});
  std::multimap<double, Choice> by_score;
  std::vector<RankedCandidate> candidates = ranking(device, problem.precision()).rank(problem, at_hand);
  const bool is_large = flops(problem) >= kLargeFlops || (!candidates.empty() && candidates[0].predicted >= kLargeTime);
  for (RankedCandidate& ranked : candidates) {
    Choice choice{std::move(ranked.candidate), ranked.row != nullptr ? Origin::nearest : Origin::built_in, ranked.row};
    if (!plan(choice, problem, device).empty()) continue;
    choice.time = ranked.predicted;
    choice.stale = ranked.row != nullptr && is_stale(*ranked.row, device);
    const std::string source = ranked.row != nullptr ? "tuned for " + describe(ranked.row->problem->problem)
                               : known               ? "a built-in default: no tuned kernel fits this problem better"
                                                     : "a built-in default: nothing is tuned on this device";
    choice.reason = fmt::format("{}; predicted to take {} here{}", source, describe(choice.time),
                                choice.stale ? staleness_of(*ranked.row, device) : "");
    const double score = ranked.score + share_program(choice, built, is_large);
    by_score.emplace(score, std::move(choice));
  }
  std::vector<Choice> choices;
  for (auto& entry : by_score) choices.push_back(std::move(entry.second));
  return choices;
}

std::vector<Choice> Chooser::Knowledge::ranked(const Problem& problem, const Device& device,
                                               std::span<const BuiltKernel> built) {
  const std::vector<Choice> measured = tuned(problem, device);
  std::vector<Choice> choices = predicted(problem, device, built);
  const auto is_doubtful = [&known = evidence(device),
                            faulty = faulty_builds(leaderboards_, device)](const Choice& one) {
    return known.has_only_failed(*one.candidate.variant) ||
           (!faulty.empty() && faulty.contains(build_of(one.candidate)));
  };
  std::stable_partition(choices.begin(), choices.end(), std::not_fn(is_doubtful));
  // A run may have been given only slow variants. A kernel that states no cost stands, since its time cannot be set
  // against a prediction.
  const auto is_outclassed = [&](const Choice& one) {
    if (objective_ == Objective::energy && one.row->energy) return false;
    if (choices.empty() || is_doubtful(choices.front()) || one.candidate.variant->manifest->costs.empty()) return false;
    const Choice& rival = choices.front();
    return one.time > kSureGain * rival.time && flops(problem) >= kLeastFlopsToOverrule &&
           std::ranges::none_of(measured, [&](const Choice& other) {
             return other.candidate.variant->name == rival.candidate.variant->name;
           });
  };
  const auto first_outclassed = std::ranges::find_if(measured, is_outclassed);
  choices.insert(choices.begin(), measured.begin(), first_outclassed);
  choices.insert(choices.end(), first_outclassed, measured.end());
  return choices;
}

Chooser::Chooser(Results results)
    : opened_(std::move(results)), knowledge_(std::make_shared<Knowledge>(opened_.leaderboards, opened_.objective)) {}

std::shared_ptr<Chooser::Knowledge> Chooser::knowledge() const {
  const std::scoped_lock lock(mutex_);
  return knowledge_;
}

void Chooser::learn(Results newer) {
  const std::scoped_lock lock(mutex_);
  std::vector<Leaderboard> all = learnt_.emplace_back(std::move(newer)).leaderboards;
  std::ranges::copy(knowledge_->leaderboards(), std::back_inserter(all));
  knowledge_ = std::make_shared<Knowledge>(std::move(all), opened_.objective);
  ++version_;
}

const Evidence& Chooser::evidence(const Device& device) const { return knowledge()->evidence(device); }

std::string Chooser::objection(const Candidate& candidate, const Problem& problem, const Device& device) const {
  return knowledge()->evidence(device).objection(candidate, problem);
}

std::vector<Choice> Chooser::tuned(const Problem& problem, const Device& device) const {
  return knowledge()->tuned(problem, device);
}

std::vector<Choice> Chooser::ranked(const Problem& problem, const Device& device,
                                    std::span<const BuiltKernel> built) const {
  return knowledge()->ranked(problem, device, built);
}

Choice Chooser::choose(const Problem& problem, const Device& device,
                       const std::function<std::string(const Choice&)>& refusal,
                       std::span<const BuiltKernel> built) const {
  std::vector<Choice> choices = ranked(problem, device, built);
  std::string trouble;
  std::set<std::string> offered;
  std::map<std::string, int> refusals;
  for (auto choice = choices.begin(); choice != choices.end(); ++choice) {
    if (!offered.insert(describe(choice->candidate)).second) continue;
    choice->reason += trouble;
    const std::string why = choice->objection.empty() && refusal ? refusal(*choice) : choice->objection;
    if (why.empty()) return *choice;
    const std::string& kernel = choice->candidate.variant->name;
    if (trouble.empty()) trouble = fmt::format("; {} was preferred, but failed: {}", kernel, why);
    if (choice->objection.empty() && ++refusals[kernel] == kMostRefusals)
      std::stable_partition(choice + 1, choices.end(),
                            [&](const Choice& one) { return one.candidate.variant->name != kernel; });
  }
  throw InputError("no kernel can run {} on {}{}", describe(problem), device.name, trouble);
}

}  // namespace gemmtune
