#include "tuner/tuning/batch.h"

#include <algorithm>
#include <deque>

#include "tuner/core/interrupt.h"
#include "tuner/tuning/final.h"
#include "tuner/tuning/resume.h"

namespace gemmtune {
namespace {

constexpr double kMostForFinals = 0.15;
constexpr double kMostForClosing = 0.1;
/// Warm starts come from the batch's own problems, and from this many others of the database.
constexpr int kProblemsForWarmStarts = 1000;
constexpr Seconds kLongestFinal{10};
constexpr Seconds kTick{0.25};

class BatchTuner {
 public:
  BatchTuner(RunState& run, Instant end) : run_(run), end_(end), budget_(end - now()) {}

  void answer(Batch batch) {
    set_up(batch, true);
    run_phase(&Schedule::next_answer, [&] { return end_; });
    finish(batch);
  }

  void tune(Batch batch) {
    set_up(batch, false);
    // Until each problem has an answer, nothing is held back for the later phases.
    const auto reserve = [&](Seconds later) { return has_answers() ? later : Seconds(0); };
    run_phase(&Schedule::next, [&] { return end_ - reserve(finals_reserve() + closing_reserve()); });
    progress_.activity = "closing round";
    run_phase(&Schedule::next_closing, [&] { return end_ - finals_reserve(); });
    progress_.activity = "finals";
    hold_finals(batch);
    finish(batch);
  }

 private:
  [[nodiscard]] bool has_answers() const { return std::ranges::none_of(schedules_, &Schedule::awaits_answers); }

  /// A launch may take a sixth of a problem's part of the budget, or all the budget if the problem has no answer yet.
  [[nodiscard]] Limits limits_for(bool answered) const {
    Limits limits = settings_.limits;
    limits.worthwhile = answered && settings_.budget
                            ? std::max(Seconds(0.5), run_.budget() / run_.assignments.requests().size() / 6)
                            : run_.budget();
    return limits;
  }

  void set_up(Batch batch, bool only_answers) {
    std::map<std::string, std::vector<Contest*>> by_device;
    std::vector<std::string> ids;
    for (const Request* request : batch) {
      if (interrupted() != 0) return;
      std::vector<Contest*>& contests = by_problem_[request->problem];
      for (Assignment& assignment : run_.assignments.of(*request)) {
        // The host comes last, and is only a rival where a device can answer.
        if (only_answers && !contests.empty() && assignment.device.type == DeviceType::host) continue;
        const Assignment& kept = assignments_.emplace_back(std::move(assignment));
        contests.push_back(&contests_.emplace_back(kept, settings_, executor_.depth(kept.device)));
        by_device[device_id(kept.device)].push_back(contests.back());
      }
      store_.remember(request->problem, request->name, request->weight);
      ids.push_back(problem_id(request->problem));
    }
    store_.commit();
    for (const auto& [id, contests] : by_device) schedules_.emplace_back(contests, settings_, run_.all_rounders[id]);
    recall(ids, !only_answers);
    if (!only_answers) give_warm_starts(std::move(ids));
    for (Contest& contest : contests_) {
      for (const auto& [candidate, reason] : contest.take_refusals()) {
        announce(contest, {task_for(contest, candidate), failed(Status::unsupported, reason)});
      }
    }
  }

  void give_warm_starts(std::vector<std::string> ids) {
    if (!settings_.warm_start || settings_.strategy != StrategyKind::automatic ||
        std::ranges::none_of(contests_, [](const Contest& one) { return one.has_room(0); })) {
      return;
    }
    const auto precedents = std::make_shared<std::vector<Precedent>>();
    if (!settings_.fresh) {
      std::ranges::move(read_recent_problems(store_.path(), kProblemsForWarmStarts), std::back_inserter(ids));
      *precedents = precedents_in(standings_of(read_snapshot(store_.path(), Extent::leaders, ids)));
    }
    std::ranges::move(reference_precedents(), std::back_inserter(*precedents));
    for (Contest& contest : contests_) contest.warm_start(precedents);
  }

  void recall(const std::vector<std::string>& ids, bool counts_as_reuse) {
    const Snapshot snapshot = read_snapshot(store_.path(), Extent::ranked, ids);
    const std::vector<Standing> standings = standings_of(snapshot);
    std::set<const StoredProblem*> answered;
    for (const Standing& standing : standings) {
      if (standing.winner() != nullptr) answered.insert(standing.problem);
    }
    for (const Standing& standing : standings) {
      Contest* contest = find(standing.problem->problem, standing.device->id);
      if (contest == nullptr) continue;
      pasts_[contest] = resume(*contest, standing, limits_for(answered.contains(standing.problem)),
                               settings_.fresh ? store_.started_at() : "");
      const auto own = std::ranges::count_if(standing.latest,
                                             [&](const Row* row) { return row->measured_at >= store_.started_at(); });
      if (counts_as_reuse)
        summary_.reused += std::max<std::int64_t>(static_cast<std::int64_t>(contest->tried()) - own, 0);
    }
  }

  [[nodiscard]] Contest* find(const Problem& problem, const std::string& device) const {
    if (!by_problem_.contains(problem)) return nullptr;
    for (Contest* contest : by_problem_.at(problem)) {
      if (device_id(contest->device()) == device) return contest;
    }
    return nullptr;
  }

  Task task_for(const Contest& contest, const Candidate& candidate) {
    const bool answered = std::ranges::any_of(by_problem_.at(contest.problem()), [&](const Contest* one) {
      return one->best_time() || one->pending() > (one == &contest ? 1 : 0);
    });
    return {Action::measure,
            contest.device(),
            contest.problem(),
            candidate,
            limits_for(answered),
            contest.best_time(),
            contest.iterations_for(*candidate.variant),
            false,
            pasts_[&contest].passed.contains(describe(candidate))};
  }

  bool wants_cold_start(const Task& task) {
    const Variant& variant = *task.candidate.variant;
    return settings_.cold_starts && variant.manifest.empty() &&
           run_.started_cold.emplace(device_id(task.device), variant.hash, task.problem.precision).second;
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
    progress_.elapsed = since(run_.start);
    if (settings_.budget) progress_.left = std::max<Seconds>(run_.budget() - progress_.elapsed, Seconds(0));
    progress_.outcome = outcome;
    run_.report(progress_);
    progress_.gave_up = false;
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
      progress_.gave_up = !ok && contest.gives_up_after(task.candidate, measurement);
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
    for (const Instant last = now() + run_.grace; collect(last);) store_.commit();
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

  void hold_finals(Batch batch) {
    Seconds remaining = finals_cost();
    const Instant last = end_ + 2 * run_.grace;
    for (const Request* request : batch) {
      if (interrupted() != 0 || now() >= last) return;
      const std::vector<Contest*>& contests = by_problem_.at(request->problem);
      const std::vector<Finalist> entrants = finalists(contests);
      if (entrants.empty()) continue;
      progress_.contest = contests.front();
      report(nullptr);
      const Seconds cost = std::min(final_cost(entrants), kLongestFinal);
      const Seconds allowance = std::min((end_ + run_.grace - now()) * (cost / remaining), kLongestFinal);
      remaining = std::max(remaining - cost, Seconds(1e-6));
      const std::vector<Outcome> outcomes = hold_final(executor_, entrants, settings_.limits, allowance, last);
      for (const Outcome& outcome : outcomes) {
        summary_.effort += outcome.measurement.effort;
        if (outcome.measurement.status == Status::ok) continue;
        find(request->problem, device_id(outcome.task.device))->disqualify(outcome.task.candidate);
        ++summary_.failed;
        report(&outcome);
      }
      store_.add(outcomes, Stage::final);
      store_.commit();
    }
  }

  void finish(Batch batch) {
    store_.commit();
    for (const Request* request : batch) {
      if (!by_problem_.contains(request->problem)) continue;
      const std::vector<Contest*>& contests = by_problem_.at(request->problem);
      const bool untouched = !contests.empty() && std::ranges::all_of(contests, [](const Contest* one) {
        return one->tried() == 0 && std::ranges::any_of(one->assignment().entries, [](const Entry& entry) {
                 return !entry.options.starts.empty();
               });
      });
      if (untouched) {
        run_.solved.erase(request);
      } else {
        run_.solved[request] =
            std::ranges::any_of(contests, [](const Contest* one) { return one->best_time().has_value(); });
      }
    }
  }

  RunState& run_;
  Instant end_;
  Seconds budget_;  ///< The batch's own.
  const Settings& settings_ = run_.settings;
  Executor& executor_ = run_.executor;
  Store& store_ = run_.store;
  RunSummary& summary_ = run_.summary;

  std::deque<Assignment> assignments_;
  std::deque<Contest> contests_;
  std::map<Problem, std::vector<Contest*>> by_problem_;
  std::vector<Schedule> schedules_;
  std::map<const Contest*, Past> pasts_;

  Seconds reserve_{};
  Instant reserved_at_;
  Progress progress_;
};

}  // namespace

void answer_batch(RunState& run, Batch batch, Instant end) { BatchTuner(run, end).answer(batch); }

void tune_batch(RunState& run, Batch batch, Instant end) { BatchTuner(run, end).tune(batch); }

}  // namespace gemmtune
