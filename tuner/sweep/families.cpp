#include "tuner/sweep/families.h"

#include <algorithm>
#include "tuner/space/facts.h"
#include "tuner/sweep/rows.h"

namespace gemmtune {

void add_to_family(const Variant& variant, Families& families) {
  if (variant.family.empty()) return;
  const Manifest manifest = manifest_of(variant);
  const General general = manifest.general.value_or(General());
  for (const auto& size : general.sizes) {
    if (!can_name_a_size(column_of_size(size.first))) {
      throw InputError("{}: the size '{}' has the name of a sweep's column; give it another", variant.path, size.first);
    }
  }
  const auto family = std::ranges::find(families, variant.family, [](const Family& one) { return one.general.family; });
  if (family == families.end()) {
    families.push_back({general, manifest.precisions.front(), {variant.name}});
    return;
  }
  if (!general.has_sizes(family->general.sizes)) {
    throw InputError("{}: '{}' is of the same family, and has other [sizes]", variant.path, family->variants.front());
  }
  family->variants.push_back(variant.name);
}

Problem with_counts(Problem problem, const Family& family) {
  const std::vector<Value> facts = facts_of(problem, {});
  const auto count = [&](const std::optional<Expression>& form) {
    return form ? real_number(form->evaluate({facts, {}})) : 0;
  };
  problem.stated_flops = count(family.general.flops);
  problem.stated_bytes = count(family.general.bytes);
  return problem;
}

}  // namespace gemmtune
