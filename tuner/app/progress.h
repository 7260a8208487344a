#pragma once

#include <set>
#include <string>

#include "tuner/tuning/tuner.h"

namespace gemmtune {

/// Shows a run on standard error: one line that is redrawn on a terminal, and plain lines elsewhere.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  void show(const Progress& progress);

 private:
  void clear();
  void report_failure(const Outcome& outcome, bool gave_up);

  bool terminal_;
  bool drawn_ = false;
  Instant last_;
  std::map<std::pair<std::string, Status>, int> failures_;
  std::set<std::string> given_up_;
};

}  // namespace gemmtune
