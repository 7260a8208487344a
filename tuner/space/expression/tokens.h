#pragma once

#include <string_view>

namespace gemmtune {

/// Reads an expression's text as names, numbers, quoted strings and operators.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return current_; }
  std::string_view take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view token);
  /// Takes the next token, and throws InputError unless it is this one.
  void expect(std::string_view token);

 private:
  std::string_view current_;
  std::string_view rest_;
};

bool is_identifier(std::string_view text);

}  // namespace gemmtune
