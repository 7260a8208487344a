#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

struct LocalMemory {
  std::int64_t bytes = 0;

  bool operator==(const LocalMemory&) const = default;
};

/// A buffer's name, a scalar or local memory. An unsigned scalar has the signed type of its size.
using Argument =
    std::variant<std::string, std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double, LocalMemory>;

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::vector<std::int64_t> global;
  std::vector<std::int64_t> local;
  std::vector<std::string> texts;                    ///< The arguments as the manifest writes them.
  std::vector<std::optional<ElementType>> elements;  ///< Their types, where the manifest declares them.
};

/// A manifest worked out for one problem, device and configuration.
struct Call {
  std::string options;
  std::map<std::string, std::int64_t> scratch_bytes;
  std::vector<Launch> launches;
};

/// The macros that every kernel gets for a precision.
std::string precision_options(Precision precision);

/// Throws InputError when an expression has no usable value. `reference` plans the reference's launches instead.
Call plan_call(const Manifest& manifest, const Problem& problem, const Device& device,
               const Configuration& configuration, bool reference = false);

}  // namespace gemmtune
