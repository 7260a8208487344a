#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "tuner/core/device.h"
#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

/// An unsigned scalar has the signed type of its size, and a complex one is its two parts.
using Scalar = std::variant<std::int8_t, std::int16_t, std::int32_t, std::int64_t, float, double, std::array<float, 2>,
                            std::array<double, 2>>;

/// Alpha or beta in the type of a precision's accumulator.
Scalar as_scalar(Factor factor, ElementType type);

/// An ArgumentForm worked out for one call.
struct Argument {
  ArgumentKind kind = ArgumentKind::scalar;
  std::string text;
  std::size_t index = 0;
  std::optional<ElementType> type;
  Scalar value;  ///< For local memory, its bytes.
};

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::vector<std::int64_t> global;
  std::vector<std::int64_t> local;
};

/// A manifest worked out for one problem, device and configuration.
struct Call {
  std::string options;
  std::vector<std::pair<std::string, std::int64_t>> scratch;  ///< Each buffer's name and bytes.
  std::vector<Launch> launches;
};

/// The operands of a kernel that is no GEMM. Throws InputError if a buffer's count has no value.
std::vector<Operand> operands_of(const CustomKernel& kernel, const Problem& problem, const Device& device);

/// The macros that every kernel gets for a precision.
std::string precision_options(Precision precision);

/// The options that follow the macros: the version of the language, and the manifest's own.
std::string last_options(const Manifest& manifest, const Bindings& bindings);

/// Throws InputError when an expression has no usable value. `reference` plans the reference's launches instead.
Call plan_call(const Manifest& manifest, const Problem& problem, const Device& device,
               const Configuration& configuration, bool reference = false);

}  // namespace gemmtune
