#include "tuner/sweep/shard.h"

#include <algorithm>
#include <set>

namespace gemmtune {

Shard parse_shard(std::string_view text) {
  const std::vector<std::string> sides = split(text, '/');
  const auto index = to_integer(sides.front());
  const auto count = to_integer(sides.back());
  if (sides.size() != 2 || !index || !count) throw InputError("'{}' is not of the form I/N, like 2/8", text);
  if (*index < 1 || *index > *count) throw InputError("there is no shard {} of {}; they count from 1", *index, *count);
  return {*index, *count};
}

std::vector<Request> share_of(const Shard& shard, std::vector<Request> requests) {
  std::vector<Problem> problems(requests.size());
  std::ranges::transform(requests, problems.begin(), &Request::problem);
  std::ranges::sort(problems);
  std::ranges::stable_sort(problems, std::greater(), flops);
  std::set<Problem> own;
  for (std::int64_t place = 0; place < std::ssize(problems); ++place) {
    if (place % shard.count == shard.index - 1) own.insert(problems[place]);
  }
  std::erase_if(requests, [&](const Request& request) { return !own.contains(request.problem); });
  return requests;
}

}  // namespace gemmtune
