#include "tuner/tuning/tuner.h"

#include <algorithm>
#include <deque>

#include "tuner/core/interrupt.h"
#include "tuner/tuning/final.h"
#include "tuner/tuning/resume.h"
#include "tuner/tuning/schedule.h"

namespace gemmtune {
namespace {

constexpr double kMostForFinals = 0.15;
constexpr double kMostForClosing = 0.1;
/// How long a phase waits for the candidate that is under way at its end.
constexpr Seconds kGrace{1};
constexpr Seconds kLongestFinal{10};
constexpr Seconds kTick{0.25};

class Tuner {
 public:
  Tuner(const Settings& settings, Instant start, Executor& executor, Store& store,
        const std::function<void(const Progress&)>& report)
      : settings_(settings),
        budget_(settings.budget.value_or(kForever)),
        start_(start),
        executor_(executor),
        store_(store),
        report_(report) {}

  RunSummary run(const std::vector<Assignment>& assignments) {
    set_up(assignments);
    // Until each problem has an answer, nothing is held back for the later phases.
    const auto reserve = [&](Seconds later) { return has_answers() ? later : Seconds(0); };
    run_phase(&Schedule::next, [&] { return end() - reserve(finals_reserve() + closing_reserve()); });
    progress_.activity = "closing round";
    run_phase(&Schedule::next_closing, [&] { return end() - finals_reserve(); });
    progress_.activity = "finals";
    hold_finals();
    store_.commit();
    return summary();
  }

 private:
  [[nodiscard]] Instant end() const { return start_ + budget_; }

  [[nodiscard]] bool has_answers() const { return std::ranges::none_of(schedules_, &Schedule::awaits_answers); }

  /// A launch may take a sixth of a problem's part of the budget, or all the budget if the problem has no answer yet.
  [[nodiscard]] Limits limits_for(bool answered) const {
    Limits limits = settings_.limits;
    limits.worthwhile =
        answered && settings_.budget ? std::max(Seconds(0.5), budget_ / by_problem_.size() / 6) : budget_;
    return limits;
  }

  void set_up(const std::vector<Assignment>& assignments) {
    std::map<std::string, std::vector<Contest*>> by_device;
    for (const Assignment& assignment : assignments) {
      Contest& contest = contests_.emplace_back(assignment, settings_, executor_.depth(assignment.device));
      by_problem_[contest.problem()].push_back(&contest);
      by_device[device_id(contest.device())].push_back(&contest);
      store_.remember(contest.problem(), assignment.request.name, assignment.request.weight);
    }
    store_.commit();
    for (const auto& entry : by_device) schedules_.emplace_back(entry.second, settings_);
    if (!settings_.fresh) recall();
    std::vector<Precedent> precedents = std::move(precedents_);
    if (settings_.warm_start && settings_.strategy == StrategyKind::automatic) {
      std::ranges::move(reference_precedents(), std::back_inserter(precedents));
      for (Contest& contest : contests_) contest.warm_start(precedents);
    }
    for (Contest& contest : contests_) {
      for (const auto& [candidate, reason] : contest.take_refusals()) {
        announce(contest, {task_for(contest, candidate), failed(Status::unsupported, reason)});
      }
    }
  }

  void recall() {
    const Snapshot snapshot = read_snapshot(store_.path());
    const std::vector<Standing> standings = standings_of(snapshot);
    precedents_ = precedents_in(standings);
    std::set<const StoredProblem*> answered;
    for (const Standing& standing : standings) {
      if (standing.winner() != nullptr) answered.insert(standing.problem);
    }
    for (const Standing& standing : standings) {
      Contest* contest = find(standing.problem->problem, standing.device->id);
      if (contest == nullptr) continue;
      pasts_[contest] = resume(*contest, standing, limits_for(answered.contains(standing.problem)));
      summary_.reused += contest->tried();
    }
  }

  [[nodiscard]] Contest* find(const Problem& problem, const std::string& device) const {
    if (!by_problem_.contains(problem)) return nullptr;
    for (Contest* contest : by_problem_.at(problem)) {
      if (device_id(contest->device()) == device) return contest;
    }
    return nullptr;
  }

  [[nodiscard]] Task task_for(const Contest& contest, const Candidate& candidate) const {
    const bool answered = std::ranges::any_of(by_problem_.at(contest.problem()), [&](const Contest* one) {
      return one->best_time() || one->pending() > (one == &contest ? 1 : 0);
    });
    return {Action::measure,
            contest.device(),
            contest.problem(),
            candidate,
            limits_for(answered),
            contest.best_time(),
            contest.iterations_for(*candidate.variant)};
  }

  bool wants_cold_start(const Task& task) {
    const Variant& variant = *task.candidate.variant;
    return settings_.cold_starts && variant.manifest.empty() &&
           started_cold_.emplace(device_id(task.device), variant.hash, task.problem.precision).second;
  }

  /// Fills each device's pipeline. False if nothing is under way after that.
  bool feed(std::optional<Pick> (Schedule::*next)()) {
    const Instant started = now();
    const bool devices_answered = std::ranges::none_of(
        schedules_, [](const Schedule& one) { return one.device().type != DeviceType::host && one.awaits_answers(); });
    bool busy = false;
    for (Schedule& schedule : schedules_) {
      const bool waits = schedule.device().type == DeviceType::host && !devices_answered;
      while (!waits && schedule.pending() < executor_.depth(schedule.device())) {
        const auto pick = (schedule.*next)();
        if (!pick) break;
        Task task = task_for(*pick->contest, pick->candidate);
        task.cold_start = wants_cold_start(task);
        executor_.submit(std::move(task));
      }
      busy |= waits || schedule.pending() > 0;
    }
    summary_.search_time += since(started);
    return busy;
  }

  void announce(const Contest& contest, const Outcome& outcome) {
    store_.add({outcome}, Stage::search);
    ++summary_.measured;
    if (outcome.measurement.status != Status::ok) ++summary_.failed;
    summary_.effort += outcome.measurement.effort;
    progress_.contest = &contest;
    report(&outcome);
  }

  void report(const Outcome* outcome) {
    progress_.measured = summary_.measured;
    progress_.failed = summary_.failed;
    progress_.elapsed = since(start_);
    if (settings_.budget) progress_.left = std::max<Seconds>(end() - now(), Seconds(0));
    progress_.outcome = outcome;
    report_(progress_);
  }

  /// False if no result came by the time.
  bool collect(Instant until) {
    const auto outcome = executor_.wait(until);
    if (outcome) {
      const auto& [task, measurement] = *outcome;
      Contest& contest = *find(task.problem, device_id(task.device));
      const bool ok = measurement.status == Status::ok;
      contest.record(task.candidate, ok ? std::optional(estimate(measurement.samples).median) : std::nullopt);
      if (ok) pasts_[&contest].settled = false;
      announce(contest, *outcome);
    } else {
      report(nullptr);
    }
    store_.commit_if_due();
    return outcome.has_value();
  }

  void run_phase(std::optional<Pick> (Schedule::*next)(), const std::function<Instant()>& deadline) {
    while (interrupted() == 0 && now() < deadline() && feed(next)) collect(now() + kTick);
    store_.commit();
    executor_.withdraw();
    for (const Instant last = now() + kGrace; collect(last);) store_.commit();
    executor_.cancel();
    for (Contest& contest : contests_) contest.abandon_pending();
  }

  /// Empty if nothing has changed since the problem's last final.
  std::vector<Finalist> finalists(const std::vector<Contest*>& contests) {
    std::vector<Finalist> result;
    if (std::ranges::all_of(contests, [&](const Contest* one) { return pasts_[one].settled || !one->best_time(); }))
      return result;
    for (const Contest* contest : contests) {
      std::ranges::move(finalists_of(*contest, pasts_[contest].winner), std::back_inserter(result));
    }
    return result;
  }

  Seconds finals_cost() {
    Seconds sum{};
    for (const auto& entry : by_problem_) sum += std::min(final_cost(finalists(entry.second)), kLongestFinal);
    return sum;
  }

  Seconds finals_reserve() {
    if (since(reserved_at_) > kTick) {
      reserve_ = std::min(finals_cost(), kMostForFinals * budget_);
      reserved_at_ = now();
    }
    return reserve_;
  }

  [[nodiscard]] Seconds closing_reserve() const {
    Seconds sum{};
    for (const Schedule& schedule : schedules_) sum += schedule.closing_cost();
    return std::min(sum, kMostForClosing * budget_);
  }

  void hold_finals() {
    Seconds remaining = finals_cost();
    const Instant last = end() + 2 * kGrace;
    for (const auto& [problem, contests] : by_problem_) {
      const std::vector<Finalist> entrants = finalists(contests);
      if (entrants.empty() || interrupted() != 0) continue;
      progress_.contest = contests.front();
      report(nullptr);
      const Seconds cost = std::min(final_cost(entrants), kLongestFinal);
      const Seconds allowance = std::min((end() + kGrace - now()) * (cost / remaining), kLongestFinal);
      remaining = std::max(remaining - cost, Seconds(1e-6));
      const std::vector<Outcome> outcomes = hold_final(executor_, entrants, settings_.limits, allowance, last);
      for (const Outcome& outcome : outcomes) {
        summary_.effort += outcome.measurement.effort;
        if (outcome.measurement.status == Status::ok) continue;
        find(problem, device_id(outcome.task.device))->disqualify(outcome.task.candidate);
        ++summary_.failed;
        report(&outcome);
      }
      store_.add(outcomes, Stage::final);
      store_.commit();
    }
  }

  RunSummary summary() {
    for (const auto& [problem, contests] : by_problem_) {
      if (std::ranges::any_of(contests, [](const Contest* one) { return one->best_time().has_value(); })) continue;
      const bool untouched = std::ranges::all_of(contests, [](const Contest* one) {
        return one->tried() == 0 && std::ranges::any_of(one->assignment().entries, [](const Entry& entry) {
                 return !entry.options.starts.empty();
               });
      });
      (untouched ? summary_.unreached : summary_.unsolved).push_back(problem);
    }
    return summary_;
  }

  const Settings& settings_;
  Seconds budget_;
  Instant start_;
  Executor& executor_;
  Store& store_;
  const std::function<void(const Progress&)>& report_;
  std::deque<Contest> contests_;
  std::map<Problem, std::vector<Contest*>> by_problem_;
  std::vector<Schedule> schedules_;
  std::map<const Contest*, Past> pasts_;
  std::vector<Precedent> precedents_;
  std::set<std::tuple<std::string, std::string, Precision>> started_cold_;
  Seconds reserve_{};
  Instant reserved_at_;
  Progress progress_;
  RunSummary summary_;
};

}  // namespace

RunSummary tune(const std::vector<Assignment>& assignments, const Settings& settings, Instant start, Executor& executor,
                Store& store, const std::function<void(const Progress&)>& report) {
  return Tuner(settings, start, executor, store, report).run(assignments);
}

}  // namespace gemmtune
