#pragma once

#include <cstddef>
#include <vector>

#include "tuner/sweep/requests.h"

namespace gemmtune {

/// A request that stands for a group of similar ones.
struct Representative {
  std::size_t request = 0;  ///< Its place among the requests.
  double weight = 0;        ///< The sum of the group's weights.
  double work = 0;          ///< The sum of the group's work.
};

struct Representatives {
  std::vector<Representative> kept;   ///< The one with the most work first.
  std::vector<std::size_t> group_of;  ///< For each request, the place in `kept` of the one that stands for it.
  double own_share = 0;               ///< The share of all work that is in the kept requests themselves.
  /// The share of all work whose representative is of the same kind, and within a factor of two in every size.
  double near_share = 0;
};

/// Weight times operations.
double work_of(const Request& request);

/// At most `most` of the requests, which carry the weight of all; `most` is at least 1. The groups are smallest where
/// the most time goes. As far as `most` allows, a group is of one kind: its requests agree in family, precision and
/// selections, and then also in transposes, epilogue and output.
Representatives choose_representatives(const std::vector<Request>& requests, std::size_t most);
Representatives choose_representatives(const std::vector<const Request*>& requests, std::size_t most);

}  // namespace gemmtune
