#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace gemmtune {

using FileReader = std::function<std::string(const std::filesystem::path&)>;

/// The source as one text, with each `#include "file"` put in place, that means to a compiler what the files mean.
/// An include that cannot be put in place is an InputError if the compiler would always come to it, and else becomes
/// an #error. `manifest` is the text that names the macros which the compiler will be given.
std::string with_includes(const std::filesystem::path& source, const FileReader& read, std::string_view manifest = {});

}  // namespace gemmtune
