#include "tuner/space/files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "tuner/core/errors.h"

namespace gemmtune {

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  if (is_directory(path)) throw InputError("cannot read {}: it is a folder", path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  if (!file) throw EnvironmentError("cannot write {}: {}", path.string(), std::strerror(errno));
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  create_directories(path, error);
  if (error) throw EnvironmentError("cannot make the folder {}: {}", path.string(), error.message());
}

}  // namespace gemmtune
