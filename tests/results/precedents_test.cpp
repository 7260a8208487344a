#include "results/precedents.h"

#include "tests/support/expect.h"
#include "tuner/space/space.h"
#include "tuner/tuning/catalog.h"

namespace gemmtune {
namespace {

TEST(ReferenceTables, HoldOnlyConfigurationsOfTodaysManifests) {
  const Catalog catalog;
  int kernels = 0;
  for (const Precedent& precedent : reference_precedents()) {
    if (precedent.configuration.empty()) continue;
    ++kernels;
    const CatalogEntry* entry = catalog.find(precedent.variant);
    ASSERT_NE(entry, nullptr) << precedent.variant;
    const Manifest manifest = parse_manifest(entry->variant->manifest, precedent.variant);
    EXPECT_TRUE(Space(manifest.parameters, {}).point(precedent.configuration))
        << precedent.variant << " " << describe(precedent.configuration);
  }
  EXPECT_GT(kernels, 0);
}

}  // namespace
}  // namespace gemmtune
