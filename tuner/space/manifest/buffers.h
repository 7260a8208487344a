#pragma once

#include <optional>
#include <variant>
#include "tuner/core/names.h"
#include "tuner/core/operands.h"
#include "tuner/space/expression/expression.h"

namespace gemmtune {

/// What a manifest says of the data of a kernel that is no GEMM. docs/own-kernels.md explains each key.

/// A type in a manifest: a fixed one, or one of those of the problem's precision.
using TypeForm = std::variant<ElementType, ElementType PrecisionTraits::*>;

inline ElementType resolved(const TypeForm& form, Precision precision) {
  return form.index() == 0 ? std::get<0>(form) : traits(precision).*std::get<1>(form);
}

/// A buffer's elements.
struct Contents {
  enum class Kind { none, formula, random, file };

  Kind kind = Kind::none;
  Expression formula;  ///< Its last fact is the element's index.
  std::string file;
  double low = 0;
  double high = 1;
  std::uint64_t seed = 0;
};

struct BufferForm {
  std::string name;
  TypeForm type;
  Role role = Role::input;
  Expression count;
  Contents initial;
  Contents expected;
  std::optional<double> tolerance;
  std::optional<double> absolute_tolerance;
  std::optional<double> total_tolerance;
};

/// A scalar with its value, or local memory with its count of elements.
struct TypedExpression {
  std::string name;
  TypeForm type;
  Expression value;
};

struct CustomKernel {
  std::string family;
  std::map<std::string, std::int64_t> sizes;  ///< With their defaults.
  bool has_precisions = false;
  std::optional<Expression> flops;
  std::optional<Expression> bytes;
  std::vector<BufferForm> buffers;
  std::vector<TypedExpression> scalars;
  std::vector<TypedExpression> locals;

  /// Whether its sizes have the same names as these.
  [[nodiscard]] bool has_sizes(const std::map<std::string, std::int64_t>& others) const;
};

class TomlField;

/// Reads the family and the sizes, and returns the names that expressions start with.
Scope read_sizes(const TomlField& root, CustomKernel& custom);

/// Reads the rest, once the scope holds the parameters too.
void read_data(const TomlField& root, const Scope& scope, CustomKernel& custom);

}  // namespace gemmtune
