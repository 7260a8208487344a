#pragma once

#include <nlohmann/json.hpp>

#include "tuner/core/variant.h"

namespace gemmtune {

/// An object in which each value is a whole number, a real number or a string.
inline nlohmann::ordered_json configuration_json(const Configuration& configuration) {
  auto result = nlohmann::ordered_json::object();
  for (const auto& [name, value] : configuration) {
    if (value >= kLeastWholeValue) {
      result[name] = value;
    } else if (const std::optional<double> real = parameter_number(value)) {
      result[name] = *real;
    } else {
      result[name] = parameter_text(value);
    }
  }
  return result;
}

}  // namespace gemmtune
