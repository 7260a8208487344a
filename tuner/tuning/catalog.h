#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tuner/core/variant.h"
#include "tuner/space/manifest/manifest.h"

namespace gemmtune {

/// The variants that a run may use.
class Catalog {
 public:
  /// Starts with the built-in kernels.
  Catalog();

  /// Replaces an earlier variant of the same name.
  void add(Variant variant);

  [[nodiscard]] const std::vector<SharedVariant>& variants() const { return variants_; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// Null if no variant has the name.
  [[nodiscard]] SharedVariant find(const std::string& name) const;

 private:
  std::vector<SharedVariant> variants_;
};

/// The libraries that are looked for by default, with the file names that the loader is given for each.
struct KnownLibrary {
  const char* name;
  VariantKind kind;
  std::vector<const char*> files;
};

const std::vector<KnownLibrary>& known_libraries();

}  // namespace gemmtune
