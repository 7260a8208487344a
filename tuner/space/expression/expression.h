#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <limits>
#include <memory>
#include "tuner/space/expression/value.h"

namespace gemmtune {

/// What the names in an expression stand for at one evaluation.
struct Bindings {
  std::span<const Value> facts;              ///< Of the problem and the device.
  std::span<const std::int64_t> parameters;  ///< Of the configuration.
};

/// A node of an expression's tree. Expressions that use one another share their nodes.
struct Term {
  enum class Kind { constant, fact, parameter, binary, choice };  ///< A choice is: test, yes, no.

  Kind kind = Kind::constant;
  Value value;
  std::size_t place = 0;  ///< Of a fact or parameter.
  Operator op = Operator::add;
  std::vector<std::shared_ptr<const Term>> operands;
};

/// A parsed expression that follows Python's rules.
struct Expression {
  /// Parsing and evaluation recurse, so nesting has a bound; names that stand for expressions make size need one.
  static constexpr int kMaxDepth = 100;
  static constexpr int kMaxSize = 10'000;

  std::shared_ptr<const Term> term;
  std::string text;
  int first_parameter = std::numeric_limits<int>::max();  ///< The lowest place of a parameter that it reads,
  int last_parameter = -1;                                ///< and the highest.
  int depth = 1;
  int size = 1;

  [[nodiscard]] Value evaluate(const Bindings& bindings) const;
  [[nodiscard]] bool holds(const Bindings& bindings) const;
  /// Throws InputError, with the expression's text, unless the result is a whole number.
  [[nodiscard]] std::int64_t integer(const Bindings& bindings) const;
};

/// The names that an expression may use.
using Scope = std::map<std::string, Expression, std::less<>>;

Expression fact_at(std::size_t place);
Expression parameter_at(std::size_t place);

/// Throws InputError for bad syntax, an unknown name or an expression past the bounds.
Expression parse_expression(std::string_view text, const Scope& scope);

}  // namespace gemmtune
