#pragma once

#include <optional>
#include "tuner/core/names.h"
#include "tuner/core/problem.h"
#include "tuner/space/expression/expression.h"

namespace gemmtune {

/// What a manifest says of the data of a kernel that is no GEMM. docs/own-kernels.md explains each key.

/// `real` is the STORAGE of the problem's precision.
enum class ElementType { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64, real };

template <>
struct Names<ElementType> {
  static constexpr auto kWhat = "type";
  static constexpr std::array kNames{"char", "uchar", "short", "ushort", "int",    "uint",
                                     "long", "ulong", "half",  "float",  "double", "real"};
};

/// An input must stay as it is, an output must match the reference, and a kernel may leave anything in a work buffer.
enum class Role { input, output, work };

template <>
struct Names<Role> {
  static constexpr auto kWhat = "role";
  static constexpr std::array kNames{"input", "output", "work"};
};

/// The type itself, or what `real` stands for.
ElementType resolved(ElementType type, Precision precision);

/// Of a resolved type.
std::int64_t bytes_of(ElementType type);
inline bool is_floating(ElementType type) { return type >= ElementType::float16; }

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
  ElementType type = ElementType::float32;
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
  ElementType type = ElementType::int32;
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
