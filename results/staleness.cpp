#include "results/staleness.h"

#include <algorithm>
#include <set>
#include "kernels/registry.h"
#include "tuner/space/manifest/kernel_files.h"

namespace gemmtune {
namespace {

bool has_changed(const Variant& stored) {
  if (stored.kind != VariantKind::kernel) return false;
  if (stored.path.empty()) {
    const auto current = std::ranges::find(built_in_kernels(), stored.name, &Variant::name);
    return current != built_in_kernels().end() && (*current)->hash != stored.hash &&
           std::ranges::count((*current)->manifest->replaces, stored.hash) == 0;
  }
  const auto current = on_disk(stored);
  return current && current->hash != stored.hash;
}

}  // namespace

std::optional<Variant> on_disk(const Variant& kernel) {
  try {
    Variant current = load_kernel(kernel.path);
    return current.name == kernel.name ? std::optional(std::move(current)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // The database holds the source, and is complete without the files.
  }
}

void mark_changed_kernels(Snapshot& snapshot) {
  std::set<const Variant*> changed;
  for (const auto& entry : snapshot.variants) {
    if (has_changed(*entry.second)) changed.insert(entry.second.get());
  }
  for (Row& row : snapshot.rows) row.stale = row.stale || changed.contains(row.variant.get());
}

}  // namespace gemmtune
