#include "tuner/space/manifest/toml_field.h"

#include <algorithm>

namespace gemmtune {
namespace {

/// The place of the last byte of the string that starts at `at`.
std::size_t end_of_toml_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string closing(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += closing.size(); at < text.size() && !text.substr(at).starts_with(closing); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  return closing.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
}

/// toml++ limits the nesting of values, but recurses over the parts of a dotted key until the stack ends.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int kMostKeyParts = 8;
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_toml_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (text[at] == '=' || text[at] == ',' || text[at] == '\n') {
      parts = 1;
    } else if (text[at] == '.' && ++parts > kMostKeyParts) {
      throw InputError("{}:{}: a key has more than {} parts", file, std::ranges::count(text.substr(0, at), '\n') + 1,
                       kMostKeyParts);
    }
  }
}

}  // namespace

toml::table parse_toml(const std::string& text, const std::string& file) {
  refuse_deep_keys(text, file);
  try {
    return toml::parse(text, file);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: not valid TOML in UTF-8: {}", file, error.source().begin.line, error.description());
  }
}

}  // namespace gemmtune
