#include "tuner/tuning/catalog.h"

#include <algorithm>

#include "results/staleness.h"

namespace gemmtune {

Catalog::Catalog() {
  for (const Variant& kernel : built_in_kernels()) add(kernel);
}

void Catalog::add(Variant variant) {
  std::erase_if(entries_, [&](const CatalogEntry& entry) { return entry.variant->name == variant.name; });
  std::optional<Manifest> manifest;
  if (!variant.manifest.empty()) manifest = manifest_of(variant);
  entries_.push_back({std::make_shared<const Variant>(std::move(variant)), std::move(manifest)});
}

std::vector<std::string> Catalog::names() const {
  std::vector<std::string> result;
  for (const CatalogEntry& entry : entries_) result.push_back(entry.variant->name);
  return result;
}

const CatalogEntry* Catalog::find(const std::string& name) const {
  auto found = std::ranges::find(entries_, name, [](const CatalogEntry& entry) { return entry.variant->name; });
  if (found == entries_.end()) {
    found = std::ranges::find(entries_, lower_case(name),
                              [](const CatalogEntry& entry) { return lower_case(entry.variant->name); });
  }
  return found == entries_.end() ? nullptr : &*found;
}

const std::vector<KnownLibrary>& known_libraries() {
  static const std::vector<KnownLibrary> libraries{
      {"clblast", VariantKind::clblast, {"libclblast.so.1"}},
      {"openblas", VariantKind::cblas, {"libopenblas.so.0"}},
      {"blis", VariantKind::cblas, {"libblis.so.4"}},
      {"mkl", VariantKind::cblas, {"libmkl_rt.so.2", "libmkl_rt.so"}},
      {"clblas", VariantKind::clblas, {"libclBLAS.so.2"}},
      {"cublas", VariantKind::cublas, {"libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so"}},
  };
  return libraries;
}

}  // namespace gemmtune
