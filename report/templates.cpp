#include "report/templates.h"
#include <fmt/format.h>
#include <kainjow/mustache.hpp>
#include "embedded/report_files.h"

namespace gemmtune {

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

std::string fill_template(const std::string& file, const std::map<std::string, std::string>& parts) {
  kainjow::mustache::data data;
  for (const auto& [name, text] : parts) data.set(name, text);
  return kainjow::mustache::mustache(std::string(report_files().at(file))).render(data);
}

}  // namespace gemmtune
