#pragma once

#include <vector>

#include "tuner/tuning/closing_round.h"

namespace gemmtune {

/// What is done with a batch of problems. A sweep that its budget can search needs only the first two.
enum class Pass {
  whole,             ///< First answers, the required candidates, the search, the closing round and the finals.
  answers,           ///< One correct candidate for each problem: the nearest known winner, or else a default.
  host_libraries,    ///< The host's libraries on each problem.
  device_libraries,  ///< The devices' libraries on each problem.
  quick_search,      ///< The same as `whole`, without the libraries and the teaching kernels.
  rivals,            ///< One problem after another: more known winners, the defaults and the libraries.
};

/// The best configuration of a problem that was searched.
struct KnownWinner {
  const Problem* problem = nullptr;
  Candidate candidate;
};

/// Sets what a search tries in the pass, once it has its stored results. The winners and leaders are its device's.
void prepare_for(Pass pass, ProblemSearch& search, const std::vector<KnownWinner>& winners,
                 const SharedLeaders& leaders);

}  // namespace gemmtune
