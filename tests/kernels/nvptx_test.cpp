// Compiles the kernels that need an NVIDIA card to PTX, which clang can do without one.

#include "kernels/registry.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tuner/space/call.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

/// The last has an odd size, and needs packing, split-K and stores element by element where the kernel has them.
std::array<Gemm, 3> problems_in(Precision precision) {
  const bool quantized = traits(precision).b != traits(precision).a;
  return {
      with_tight_defaults({.precision = precision, .m = 4096, .n = 4096, .k = 4096, .b = {transpose_if(quantized)}}),
      with_tight_defaults(
          {.precision = precision,
           .m = 512,
           .n = 512,
           .k = 512,
           .b = {Transpose::plain},
           .epilogue = {.bias = Bias::n,
                        .activation = precision == Precision::int8 ? Activation::relu : Activation::gelu}}),
      with_tight_defaults({.precision = precision,
                           .m = 33,
                           .n = 65,
                           .k = quantized ? 9216 : 9001,
                           .a = {transpose_if(!quantized)},
                           .b = {transpose_if(quantized)},
                           .beta = 1})};
}

TEST(Nvptx, TheTensorCoreKernelsCompileInEachPrecision) {
  const Folder folder;
  Device hopper = fake_gpu();
  hopper.compute_capability = 90;
  hopper.driver = "580";
  hopper.local_memory = 227 << 10;
  int compiled = 0;
  for (const SharedVariant& kernel : built_in_kernels()) {
    if (kernel->manifest->requirements.empty()) continue;
    folder.write("kernel.cl", kernel->source);
    const bool uses_wgmma = kernel->name.ends_with("wgmma") || kernel->name == "emulated";
    for (const Precision precision : kernel->manifest->precisions) {
      // The first precision gets the large product too, for its larger tiles.
      const std::array problems = problems_in(precision);
      for (const Gemm& problem : std::span(problems).subspan(precision == kernel->manifest->precisions[0] ? 0 : 1)) {
        const VariantSpace options = variant_space(*kernel->manifest, problem, hopper, {});
        Configuration configuration = options.space.configuration(options.starts.at(0));
        if (configuration.contains("SPLIT_K") && problem.m < 64) configuration["SPLIT_K"] = 4;
        const Call call = plan_call(*kernel->manifest, problem, hopper, configuration);
        const Ending ending =
            shell(folder,
                  "clang -x cl -cl-std=CL1.2 -include opencl-c.h -target nvptx64-nvidia-nvcl -march=sm_80 -O1 -S "
                  "-o - kernel.cl " +
                      call.options);
        EXPECT_EQ(ending.status, 0) << call.options << '\n' << ending.err;
        EXPECT_THAT(ending.out, HasSubstr(uses_wgmma ? "wgmma.mma_async" : "mma.sync")) << kernel->name;
        ++compiled;
      }
    }
  }
  EXPECT_GE(compiled, 42);
}

}  // namespace
}  // namespace gemmtune
