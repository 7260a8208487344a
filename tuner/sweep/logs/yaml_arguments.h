#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tuner/sweep/logs/call.h"

namespace gemmtune {

/// The arguments in a YAML mapping, as in "{ M: 32, transA: 'N' }". Throws UnusableCall for any other text.
class YamlArguments : public LoggedArguments {
 public:
  explicit YamlArguments(std::string_view mapping);
  YamlArguments(const YamlArguments&) = delete;
  YamlArguments& operator=(const YamlArguments&) = delete;

 private:
  std::vector<std::pair<std::string, std::string>> texts_;
};

}  // namespace gemmtune
