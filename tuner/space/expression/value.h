#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <variant>

namespace gemmtune {

/// A string in an expression. Strings are only ever compared for equality, so a hash stands for one.
struct Word {
  std::size_t hash = 0;

  explicit Word(std::string_view text) : hash(std::hash<std::string_view>()(text)) {}
  bool operator==(const Word&) const = default;
};

/// A list of strings, which only `in` can read. Equal lists share one copy, so that a value stays cheap to pass.
class Words {
 public:
  /// The parts between the text's spaces.
  explicit Words(const std::string& text);
  [[nodiscard]] bool contains(Word word) const { return hashes_->contains(word.hash); }
  bool operator==(const Words&) const = default;

 private:
  const std::set<std::size_t>* hashes_;
};

/// As in Python, truth values are the integers 0 and 1.
using Value = std::variant<std::int64_t, double, Word, Words>;

enum class Operator {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  min,
  max,
  ceil_div,
  round_up,
  is_in,
};

/// Applies Python's rules, but throws InputError where an integer leaves 64 bits.
Value apply(Operator op, const Value& left, const Value& right);

/// What a parameter with this value is in an expression.
Value value_of_parameter(std::int64_t value);

bool is_true(const Value& value);

/// Throws InputError for a string.
double real_number(const Value& value);

/// Throws InputError unless the value is a whole number.
std::int64_t whole_number(const Value& value);

}  // namespace gemmtune
