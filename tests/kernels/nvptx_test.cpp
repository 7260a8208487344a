// Compiles the kernels that need an NVIDIA card to PTX, which clang can do without one.

#include "kernels/registry.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tuner/space/call.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

TEST(Nvptx, TheTensorCoreKernelsCompileInEachPrecision) {
  const Folder folder;
  Device hopper = fake_gpu();
  hopper.compute_capability = 90;
  hopper.local_memory = 227 << 10;
  int compiled = 0;
  for (const SharedVariant& kernel : built_in_kernels()) {
    if (kernel->manifest->requirements.empty()) continue;
    folder.write("kernel.cl", kernel->source);
    for (const Precision precision : kernel->manifest->precisions) {
      // The last needs packing, split-K and stores element by element.
      for (const Problem& problem :
           {shape(4096, 4096, 4096, precision),
            with_tight_defaults({.precision = precision,
            .m = 512,
            .n = 512,
            .k = 512,
            .bias = Bias::n,
            .activation = Activation::gelu}),
            with_tight_defaults({.precision = precision, .m = 33, .n = 65, .k = 9001, .trans_a = true, .beta = 1})}) {
        const VariantSpace options =
            variant_space(*kernel->manifest, problem, hopper, {{"SPLIT_K", {problem.m < 64 ? 4 : 1}}});
        const Call call =
            plan_call(*kernel->manifest, problem, hopper, options.space.configuration(options.starts.at(0)));
        const Ending ending =
            shell(folder,
                  "clang -x cl -cl-std=CL1.2 -include opencl-c.h -target nvptx64-nvidia-nvcl -march=sm_80 -O1 -S "
                  "-o - kernel.cl " +
                      call.options);
        EXPECT_EQ(ending.status, 0) << call.options << '\n' << ending.err;
        EXPECT_THAT(ending.out, HasSubstr(kernel->name + "."));
        ++compiled;
      }
    }
  }
  EXPECT_GE(compiled, 21);
}

}  // namespace
}  // namespace gemmtune
