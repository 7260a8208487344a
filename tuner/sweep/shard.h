#pragma once

#include <string_view>
#include <vector>

#include "tuner/sweep/requests.h"

namespace gemmtune {

/// Part `index` of `count`, from 1.
struct Shard {
  std::int64_t index = 1;
  std::int64_t count = 1;
};

/// Reads "2/8".
Shard parse_shard(std::string_view text);

/// The shard's requests, in their order. The problems are dealt out from the largest down, so the split depends only on
/// the set of problems, and each shard gets some of every size.
std::vector<Request> share_of(const Shard& shard, std::vector<Request> requests);

}  // namespace gemmtune
