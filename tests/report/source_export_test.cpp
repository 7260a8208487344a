#include "report/exports/source_export.h"
#include "kernels/registry.h"
#include "report/exports/c_expression.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

TEST(SourceExport, ExpressionsMeanInCWhatTheyMeanInAManifest) {
  const Folder folder;
  const Variant kernel = sample_kernel("any");
  std::string program = source_header(candidate_from(kernel), shape(4, 4, 4), fake_gpu(), "any") + "int main(void) {\n";
  std::string expected;
  for (const char* text :
       {"-x // 4 + x % -3 + 7 % (x or 5)", "2 ** (x % 5) * ceil_div(x, 3) - round_up(x, 4)",
        "min(x, 2, 9) if 0 < x <= 6 else max(x, -1)", "(x and 3) + (not x) + (x in [0, 6]) / (x != 99)",
        "('a' if x > 0 else 'b') == 'a'", "1 // 0 if x == 99 else x / 0.5"}) {
    const Expression expression = parse_expression(text, {{"x", fact_at(0)}});
    for (const std::int64_t x : {-7, 0, 6, 13}) {
      program += fmt::format("{{ double x = {}; printf(\"%d \", (int)({})); }}\n", x,
                             CTranslator({}, {{0, "x"}}).code(expression));
      expected += fmt::format("{} ", expression.integer({std::array{Value(x)}, {}}));
    }
  }
  folder.write("all.c", program + "}");
  EXPECT_EQ(shell(folder, "cc all.c -lOpenCL && ./a.out").out, expected);
}

TEST(SourceExport, TheHeaderOfEachBuiltInKernelCompiles) {
  const Folder folder;
  Device hopper = fake_gpu();
  hopper.compute_capability = 90;
  hopper.local_memory = 227 << 10;
  const Problem problem = shape(512, 512, 512, Precision::fp16);
  std::string all;
  for (const SharedVariant& kernel : built_in_kernels()) {
    const VariantSpace options = variant_space(*kernel->manifest, problem, hopper, {});
    all += source_header({kernel, options.space.configuration(options.starts.at(0))}, problem, hopper, kernel->name);
  }
  folder.write("all.c",
               all + "int main(void) { return !wgmma_supports(&wgmma_tuned) || !regtiled_supports(&regtiled_tuned); }");
  const Ending ending = shell(folder, "cc -std=c99 -Wall -Wno-unused-const-variable -Werror all.c -lOpenCL && ./a.out");
  EXPECT_EQ(ending.status, 0) << ending.err;
}

}  // namespace
}  // namespace gemmtune
