#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tuner/core/device.h"
#include "tuner/core/parameter_value.h"

namespace gemmtune {

enum class VariantKind { kernel, clblast, clblast_tuned, clblas, cblas, cublas, cublaslt };

template <>
struct Names<VariantKind> {
  static constexpr auto kWhat = "kind of variant";
  static constexpr std::array kNames{"kernel", "clblast", "clblast-tuned", "clblas", "cblas", "cublas", "cublaslt"};
};

/// Such a library cannot work on OpenCL's buffers, so it is a rival and never a choice.
constexpr bool uses_cuda(VariantKind kind) { return kind == VariantKind::cublas || kind == VariantKind::cublaslt; }

struct Manifest;

/// One way to solve a problem, with all that a worker needs to run it.
struct Variant {
  std::string name;
  VariantKind kind = VariantKind::kernel;
  std::string manifest_text;  ///< The TOML text of a kernel, or of a library's parameters.
  std::string source;         ///< A kernel's OpenCL C, with its includes put in.
  std::string path;           ///< The library, or the manifest's file; empty for a built-in kernel.
  std::string version;        ///< What a library says of itself.
  std::string hash;           ///< Changes with anything that can change a result.
  bool baseline = false;
  bool given = false;          ///< The user named its file; it is not built in or found by default.
  std::string family;          ///< That of the problems that it solves; empty for GEMM.
  bool checks_itself = false;  ///< It has no reference, so its candidates are compared with its default configuration.
  std::map<std::string, std::string> files;  ///< The contents of the other files that its manifest names.
  bool may_run_commands = false;  ///< Its manifest was named on this command line. A database never stores this.
  std::shared_ptr<const Manifest> manifest;  ///< That text as it was read; null for a library without parameters.
};

using SharedVariant = std::shared_ptr<const Variant>;

/// A CLBlast library's name with this after it stands for the same library with its parameters searched.
inline constexpr std::string_view kTunedSuffix = "-tuned";

/// Why a library cannot solve the problem on the device; empty if it can.
std::string why_library_cannot(VariantKind kind, const Problem& problem, const Device& device);

/// Whether variants of this kind belong to the device at all.
bool belongs_to(VariantKind kind, const Device& device);

/// The values are those of parameter_value.h.
using Configuration = std::map<std::string, std::int64_t>;

/// "A=1 B=2", sorted by name.
std::string describe(const Configuration& configuration);
Configuration parse_configuration(std::string_view text);

}  // namespace gemmtune
