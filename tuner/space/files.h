#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gemmtune {

/// The file's bytes. Throws InputError with the system's reason.
std::string read_file(const std::filesystem::path& path);

/// Throws EnvironmentError with the system's reason.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Makes the folder and its parents, if need be. Throws EnvironmentError with the system's reason.
void make_folder(const std::filesystem::path& path);

}  // namespace gemmtune
