#include "tuner/space/kernel_files.h"

#include "tuner/space/files.h"
#include "tuner/space/manifest.h"
#include "tuner/space/t1.h"

namespace gemmtune {

namespace fs = std::filesystem;

Variant load_kernel(const fs::path& manifest, const FileReader& read) {
  Variant variant;
  variant.manifest = lower_case(manifest.extension().string()) == ".json" ? read_t1(read(manifest), manifest).manifest
                                                                          : read(manifest);
  const Manifest parsed = parse_manifest(variant.manifest, manifest.string());
  std::erase(variant.manifest, '\r');
  variant.name = parsed.name;
  variant.baseline = parsed.baseline;
  variant.source = with_includes(manifest.parent_path() / parsed.source, read, variant.manifest);
  if (!parsed.reference_source.empty()) {
    variant.files[parsed.reference_source] =
        with_includes(manifest.parent_path() / parsed.reference_source, read, variant.manifest);
  }
  if (parsed.general) {
    variant.family = parsed.general->family;
    for (const BufferForm& buffer : parsed.general->buffers) {
      for (const std::string& file : {buffer.initial.file, buffer.expected.file}) {
        if (!file.empty()) variant.files[file] = read(manifest.parent_path() / file);
      }
      variant.checks_itself |= buffer.role == Role::output && buffer.expected.kind == Contents::Kind::none &&
                               parsed.reference_launches.empty();
    }
  }
  std::string all = variant.manifest + '\0' + variant.source;
  std::size_t file_bytes = 0;
  for (const auto& file : variant.files) {
    all += fingerprint(file.second);
    file_bytes += file.second.size();
  }
  // They travel with each task, and are stored with each version of the kernel.
  constexpr std::size_t kMostFileMib = 256;
  if (file_bytes > kMostFileMib << 20U)
    throw InputError("{}: its data files hold over {} MiB", manifest.string(), kMostFileMib);
  variant.hash = fingerprint(all);
  return variant;
}

Variant load_kernel(const fs::path& manifest) {
  Variant variant = load_kernel(manifest, read_file);
  variant.path = fs::absolute(manifest).lexically_normal();
  variant.given = true;
  return variant;
}

}  // namespace gemmtune
