#include "tuner/backends/backend.h"

#include "tuner/backends/kinds.h"
#include "tuner/space/files.h"

namespace gemmtune {

std::unique_ptr<Backend> open_backend(const Variant& variant, const Device& device) {
  switch (variant.kind) {
    case VariantKind::kernel: return open_kernels(device);
    case VariantKind::clblast: return open_clblast(Library(variant.path), device);
    case VariantKind::cblas: return open_cblas(Library(variant.path));
    case VariantKind::cublas: return open_cublas(Library(variant.path), device);
  }
  throw std::logic_error("unknown kind of variant");
}

Variant inspect_library(Variant variant) {
  const Library library(variant.path);
  variant.path = library.path();
  if (variant.kind == VariantKind::clblast) variant.version = clblast_version(library);
  if (variant.kind == VariantKind::cblas) variant.version = cblas_version(library);
  if (variant.kind == VariantKind::cublas) variant.version = cublas_version(library);
  variant.hash = fingerprint(join({variant.name, variant.version, fingerprint(read_file(variant.path))}, "\n"));
  return variant;
}

}  // namespace gemmtune
