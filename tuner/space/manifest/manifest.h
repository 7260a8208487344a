#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/core/problem.h"
#include "tuner/core/variant.h"
#include "tuner/space/expression/expression.h"
#include "tuner/space/manifest/buffers.h"
#include "tuner/space/space.h"

namespace gemmtune {

struct NamedExpression {
  std::string name;
  Expression value;
};

enum class ArgumentType { buffer, real, int32, int64, scalar, local };

struct ArgumentForm {
  ArgumentType type = ArgumentType::int32;
  std::string text;
  Expression value;                    ///< Not set for a buffer.
  std::optional<ElementType> element;  ///< Where the manifest declares it.
};

struct LaunchForm {
  std::string kernel;
  std::optional<Expression> when;
  std::vector<ArgumentForm> arguments;
  std::vector<Expression> global;
  std::vector<Expression> local;  ///< Empty leaves the choice to the driver.
};

/// A configuration worth trying first on the problems and devices that `when` describes.
struct Start {
  std::optional<Expression> when;
  std::vector<NamedExpression> values;
};

/// A kernel variant's description. docs/kernels.md explains each key.
struct Manifest {
  std::string name;
  std::string summary;
  std::string source;
  std::string options;
  std::string ptx_target;
  bool baseline = false;
  std::int64_t priority = 0;
  std::vector<std::string> replaces;  ///< The hashes of earlier versions whose measurements still hold.
  std::vector<Precision> precisions;
  std::vector<Parameter> parameters;
  std::vector<std::string> launch_only;
  std::vector<Expression> requirements;
  std::vector<Expression> supports;
  std::vector<Expression> suits;
  std::vector<Expression> constraints;
  std::vector<Expression> focus;
  std::vector<NamedExpression> defines;
  std::vector<NamedExpression> scratch;
  std::vector<Start> starts;
  std::vector<LaunchForm> launches;
  std::optional<CustomKernel> custom;  ///< Set for a kernel that is no GEMM.
  std::string reference_source;        ///< Empty if the reference is in the kernel's own.
  std::vector<LaunchForm> reference_launches;
};

/// Gives the text of a file that a manifest includes.
using IncludeReader = std::function<std::string(const std::string& name)>;

/// Throws InputError with the file, line and key of a mistake.
Manifest parse_manifest(const std::string& text, const std::string& file, const IncludeReader& read = {});

/// The variant, as it came from a database or another process, with its `manifest` set. Each text is parsed once.
/// A library's manifest has parameters and conditions, but no source or launch.
Variant with_manifest(Variant variant);

}  // namespace gemmtune
