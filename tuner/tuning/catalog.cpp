#include "tuner/tuning/catalog.h"

#include <algorithm>

#include "kernels/registry.h"

namespace gemmtune {

Catalog::Catalog() : variants_(built_in_kernels()) {}

void Catalog::add(Variant variant) {
  std::erase_if(variants_, [&](const SharedVariant& one) { return one->name == variant.name; });
  variants_.push_back(
      std::make_shared<const Variant>(variant.manifest ? std::move(variant) : with_manifest(std::move(variant))));
}

std::vector<std::string> Catalog::names() const {
  std::vector<std::string> result;
  std::ranges::transform(variants_, std::back_inserter(result), &Variant::name);
  return result;
}

SharedVariant Catalog::find(const std::string& name) const {
  auto found = std::ranges::find(variants_, name, &Variant::name);
  if (found == variants_.end())
    found =
        std::ranges::find(variants_, lower_case(name), [](const SharedVariant& one) { return lower_case(one->name); });
  return found == variants_.end() ? nullptr : *found;
}

const std::vector<KnownLibrary>& known_libraries() {
  static const std::vector<KnownLibrary> libraries{
      {"clblast", VariantKind::clblast, {"libclblast.so.1"}},
      {"openblas", VariantKind::cblas, {"libopenblas.so.0"}},
      {"blis", VariantKind::cblas, {"libblis.so.4", "libblis-mt.so.5", "libblis.so.5"}},
      {"mkl", VariantKind::cblas, {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so"}},
      {"clblas", VariantKind::clblas, {"libclBLAS.so.2"}},
      {"cublas",
       VariantKind::cublas,
       {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "/usr/local/cuda/lib64/libcublas.so"}},
      {"cublaslt",
       VariantKind::cublaslt,
       {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so.11", "/usr/local/cuda/lib64/libcublasLt.so"}},
  };
  return libraries;
}

}  // namespace gemmtune
