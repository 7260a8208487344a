#pragma once

#include <cstddef>
#include <string>

namespace CLI {
class App;
}

namespace gemmtune {

/// The help of the program or of a command, in lines of at most `width` letters.
std::string help_text(const CLI::App& app, std::size_t width);

/// Why the words that `app` could not place are wrong. For a misspelt option it has a suggestion.
std::string complaint_about_extras(const CLI::App& app);

}  // namespace gemmtune
