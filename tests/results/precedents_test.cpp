#include "results/precedents.h"

#include "tests/support/expect.h"
#include "tuner/backends/backend.h"
#include "tuner/space/space.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {
namespace {

TEST(ReferenceTables, HoldOnlyConfigurationsOfTodaysManifests) {
  Catalog catalog;
  catalog.add(tuned_twin({.name = "clblast", .kind = VariantKind::clblast}));
  int kernels = 0;
  for (const Precedent& precedent : reference_precedents()) {
    if (precedent.configuration.empty()) continue;
    ++kernels;
    const CatalogEntry* entry = catalog.find(precedent.variant);
    ASSERT_NE(entry, nullptr) << precedent.variant;
    EXPECT_TRUE(Space(entry->manifest.value().parameters, {}).point(precedent.configuration))
        << precedent.variant << " " << describe(precedent.configuration);
  }
  EXPECT_GT(kernels, 0);
}

}  // namespace
}  // namespace gemmtune
