#include "tuner/sweep/logs/yaml_arguments.h"

#include <yaml-cpp/yaml.h>

namespace gemmtune {

YamlArguments::YamlArguments(std::string_view mapping) {
  constexpr const char* kCause = "the entry is no YAML mapping of single values";
  try {
    const YAML::Node root = YAML::Load(std::string(mapping));
    if (!root.IsMap()) throw UnusableCall{kCause};
    for (const auto& entry : root) {
      if (!entry.second.IsScalar() && !entry.second.IsNull()) throw UnusableCall{kCause, entry.first.Scalar()};
      texts_.emplace_back(entry.first.Scalar(), entry.second.Scalar());
    }
  } catch (const YAML::Exception& error) {
    throw UnusableCall{kCause, error.msg};
  }
  for (const auto& [name, value] : texts_) set(name, value);
}

}  // namespace gemmtune
