#pragma once

#include <string>
#include <vector>

#include "results/standings.h"

namespace gemmtune {

/// A candidate that did well on some problem and device.
struct Precedent {
  std::string device;
  Problem problem;
  std::string variant;
  Configuration configuration;
  int place = 0;      ///< 0 for the variant's best.
  bool wins = false;  ///< In a reference table, it is the first kernel of its problem.
};

/// The best few of each variant in each standing.
std::vector<Precedent> precedents_in(const std::vector<Standing>& standings);

/// The rows of the tables in results/reference/, which are part of the program.
std::vector<Precedent> reference_precedents();

}  // namespace gemmtune
