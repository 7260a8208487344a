#include "tuner/app/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "tuner/core/warn.h"

namespace gemmtune {
namespace {

std::string status_line(const Progress& progress) {
  std::string line = fmt::format("[{:.0f} s{}] {}: {} tried", progress.elapsed.count(),
                                 progress.left ? fmt::format(", {:.0f} s left", progress.left->count()) : "",
                                 progress.activity, progress.measured);
  if (progress.failed > 0) line += fmt::format(", {} not ok", progress.failed);
  if (progress.search == nullptr || progress.search->ranking().empty()) return line;
  const Problem& problem = progress.search->problem();
  const Timed& best = progress.search->ranking().front();
  return line + fmt::format("; best for {}: {}, {}", describe(problem), best.candidate.variant->name,
                            flops(problem) > 0 ? fmt::format("{:.1f} GFLOP/s", flops(problem) / best.time.count() / 1e9)
                                               : describe(best.time));
}

std::size_t terminal_width() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressDisplay::ProgressDisplay() : terminal_(isatty(STDERR_FILENO) == 1) {}

void ProgressDisplay::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

void ProgressDisplay::report_failure(const Outcome& outcome, bool gave_up) {
  // A broken kernel fails alike in every configuration.
  constexpr int kShownOfEachKind = 2;
  const auto& [task, measurement] = outcome;
  if (gave_up && given_up_.insert(task.candidate.variant->name).second) {
    clear();
    return tell("{} is stopped on {}, since all its candidates fail in the same way: {}", task.candidate.variant->name,
                describe(task.problem), measurement.reason);
  }
  if (++failures_[{task.candidate.variant->name, measurement.status}] > kShownOfEachKind) return;
  clear();
  tell("{}: {} on {}: {}", name_of(measurement.status), describe(task.candidate), describe(task.problem),
       measurement.reason);
}

void ProgressDisplay::show(const Progress& progress) {
  if (progress.outcome != nullptr && progress.outcome->measurement.status != Status::ok)
    report_failure(*progress.outcome, progress.gave_up);
  // Drawing takes a core from whatever is being timed, so a terminal is redrawn only between results or once a second.
  const Seconds pause(!terminal_ ? 3 : progress.outcome != nullptr ? 0.1 : 1);
  if (since(last_) < pause || (!terminal_ && progress.measured == 0)) return;
  last_ = now();
  if (!terminal_) return tell("{}", status_line(progress));
  std::fputs(fmt::format("\r{}\x1b[K", printable(status_line(progress)).substr(0, terminal_width() - 1)).c_str(),
             stderr);
  drawn_ = true;
}

}  // namespace gemmtune
