// What can be shown for the kernel `matrix` without a GPU that has such units.

#include <regex>

#include "kernels/registry.h"
#include "tests/support/expect.h"
#include "tests/support/history.h"
#include "tests/support/process.h"
#include "tests/support/recorded_devices.h"
#include "tests/support/tools.h"
#include "tuner/model/chooser.h"
#include "tuner/space/call.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

const Manifest& matrix_manifest() { return *find_built_in("matrix")->manifest; }

Gemm large_product(Precision precision = Precision::fp16) { return shape(4096, 4096, 4096, precision); }

/// The defines that name the device's unit, as in "WMMA=3".
std::string unit_of(const Device& device) {
  const Gemm problem = large_product(Precision::bf16);
  const VariantSpace options = variant_space(matrix_manifest(), problem, device, {});
  if (options.starts.empty()) return "none";
  std::vector<std::string> units;
  const Call call = plan_call(matrix_manifest(), problem, device, options.space.configuration(options.starts[0]));
  for (const std::string& option : split(call.options, ' ')) {
    if (std::regex_match(option, std::regex("-D(WMMA|MFMA|XMX|MMA_SYNC)=[1-9].*"))) units.push_back(option.substr(2));
  }
  return join(units, " ");
}

TEST(MatrixUnits, AreKnownByTheDevicesTargetOrExtensions) {
  EXPECT_EQ(unit_of(amd_gpu("gfx1151")), "WMMA=3");
  EXPECT_EQ(unit_of(amd_gpu("gfx1201")), "WMMA=4");
  EXPECT_EQ(unit_of(amd_gpu("gfx90a:sramecc+:xnack-")), "MFMA=2");
  EXPECT_EQ(unit_of(arc_with_xmx(8)), "XMX=8");
  EXPECT_EQ(unit_of(arc_with_xmx(16)), "XMX=16");
  EXPECT_EQ(unit_of(hopper()), "MMA_SYNC=1");
  Device wide_radeon = amd_gpu("gfx1100");
  wide_radeon.sub_group_size = 64;
  for (const Device& device : {wide_radeon, radeon(), amd_gpu("gfx90c"), arc(), mali(), epyc("znver3", 32)})
    EXPECT_EQ(unit_of(device), "none") << device.name;
}

TEST(MatrixUnits, AreNotTriedUnaskedOnNvidiaAndNeverWhereTheyDropSmallInputs) {
  EXPECT_TRUE(suits(matrix_manifest(), large_product(), amd_gpu("gfx1100")));
  EXPECT_TRUE(suits(matrix_manifest(), large_product(Precision::bf16), amd_gpu("gfx90a")));
  EXPECT_THAT(why_kernel_cannot(matrix_manifest(), large_product(), amd_gpu("gfx90a")), HasSubstr("fp16"));
  EXPECT_FALSE(suits(matrix_manifest(), large_product(), hopper()));
}

TEST(MatrixUnits, TheLibraryTakesThemOnlyNearAShapeThatTheyWon) {
  History history;
  history.device = amd_gpu("gfx1100");
  const auto tune = [&](const Gemm& problem, const std::string& kernel, double ms) {
    const SharedVariant variant = find_built_in(kernel);
    const VariantSpace options = variant_space(*variant->manifest, problem, history.device, {});
    history.problem = problem;
    history.add({variant, options.space.configuration(options.starts.at(0))}, ms);
  };
  const auto chosen = [&](const Gemm& problem) {
    history.store.commit();
    return Chooser(Results::load({history.path})).choose(problem, history.device).candidate.variant->name;
  };
  const auto square = [](std::int64_t size) { return shape(size, size, size, Precision::fp16); };
  EXPECT_EQ(chosen(square(4096)), "regtiled");

  tune(square(512), "regtiled", 0.030);
  tune(square(512), "matrix", 0.032);
  EXPECT_NE(chosen(square(4096)), "matrix");

  tune(square(4096), "regtiled", 10);
  tune(square(4096), "matrix", 3);
  EXPECT_EQ(chosen(square(4096)), "matrix");
  EXPECT_EQ(chosen(square(3000)), "matrix");
  EXPECT_NE(chosen(square(640)), "matrix");
  EXPECT_NE(chosen(large_product(Precision::bf16)), "matrix");
}

struct ModelledUnit {
  const char* define;  ///< As in matrix_units.inc.toml.
  int value;
  std::vector<std::string> rows;  ///< Of a sweep, with the columns that run_on_model() names.
};

/// Every measurement of the kernel on the unit's model in matrix_models.cl. `change` is a further command for sed.
Records run_on_model(const ModelledUnit& unit, const std::vector<std::string>& variables = {},
                     const std::string& change = "") {
  const Folder folder;
  const Ending copied = shell(folder, fmt::format(R"(
      cp -r "$SOURCE/kernels" .
      cd kernels/matrix
      sed -i -E 's/(Sums multiply|void gemm)\(/&__global ModelRegisters* exchange, /' *.cl
      sed -i 's/= multiply(/&exchange, /; {}' matrix.cl
      cp "$SOURCE/tests/kernels/matrix_models.cl" .
      sed -i '1i #include "matrix_models.cl"' matrix.cl
      sed -i 's/^arguments = \[/&"exchange", /; $a [scratch]\nexchange = "128 * items * blocks"' matrix.toml
      sed -i -E 's/^([A-Z_]+) = .*/\1 = 0/; s/^({}) = 0/\1 = {}/' matrix_units.inc.toml)",
                                                  change, unit.define, unit.value));
  EXPECT_EQ(copied.status, 0) << copied.err;
  folder.write("sweep.csv",
               "size,precision,trans_a,trans_b,batch,beta,bias,activation,params\n" + join(unit.rows, "\n"));
  gemmtune(folder,
           "run sweep.csv --kernel kernels/matrix/matrix.toml --variant matrix --evals 1 --iterations 1 "
           "--no-warm-start --timeout 100s --budget 200s",
           variables);
  return table_from(folder, "results --history");
}

void expect_right_and_clean(const ModelledUnit& unit, const std::vector<std::string>& variables = {}) {
  const Records results = run_on_model(unit, variables);
  EXPECT_THAT(where(results, "stage", "search"), SizeIs(unit.rows.size()));
  for (const Record& result : results) {
    SCOPED_TRACE(fmt::format("{}={} {} {}", unit.define, unit.value, result.at("precision"), result.at("parameters")));
    EXPECT_THAT(result.at("status"), AnyOf("ok", "bad_timing")) << result.at("reason");
    EXPECT_THAT(result.at("log"), testing::MatchesRegex("([0-9]+ warnings? generated.\n)*"));
  }
}

std::string name_of_unit(const testing::TestParamInfo<ModelledUnit>& info) {
  return fmt::format("{}_{}_{}", info.param.define, info.param.value, split(info.param.rows.at(0), ',').at(1));
}

class MatrixModel : public testing::TestWithParam<ModelledUnit> {};

TEST_P(MatrixModel, MatchesTheReferenceOnOddShapes) { expect_right_and_clean(GetParam()); }

// Between them, the rows read each operand along K, across it and packed, in both widths of element.
INSTANTIATE_TEST_SUITE_P(
    Units, MatrixModel,
    testing::Values(
        ModelledUnit{"WMMA", 3, {"101x70x104,fp16,N,N,1,0,,,BM=96 BN=32 WM=48 WN=16 LINE_BYTES=32 EARLY=1 SPLIT_K=1"}},
        ModelledUnit{"WMMA", 4, {"35x41x77,bf16,T,N,2,0.5,n,gelu,BM=32 BN=32 WM=16 WN=32 STAGES=1 SPLIT_K=2"}},
        ModelledUnit{"MFMA", 1, {"70x45x72,bf16,T,T,1,1,m,,MFMA_SIZE=32 BM=64 BN=32 WM=32 WN=32 LINE_BYTES=32 PAD=4"}},
        ModelledUnit{"MFMA", 3, {"37x50x200,fp16,N,N,1,0,,,BM=32 BN=32 WM=16 WN=32 REPACK=1 SPLIT_K=3"}},
        ModelledUnit{"MFMA", 3, {"68x44x131,int8,T,N,2,1,n,relu,MFMA_SIZE=32 BM=32 BN=64 WM=32 WN=32 SPLIT_K=1"}},
        ModelledUnit{"XMX", 8, {"53x37x144,int8,N,T,1,0,,,BM=16 BN=32 WM=8 WN=16 GROUP_M=4 SPLIT_K=1"}},
        ModelledUnit{"XMX", 16, {"38x41x91,fp16,T,T,1,0,m,silu,BM=32 BN=32 WM=16 WN=16 PAD=0 SPLIT_K=1"}}),
    name_of_unit);

class MatrixModelOnOclgrind : public testing::TestWithParam<ModelledUnit> {
 protected:
  void SetUp() override {
    NEEDS_TOOL("Oclgrind", OCLGRIND_ICD);
    vendors.write("oclgrind.icd", OCLGRIND_ICD "\n");
  }

  Folder vendors;
  std::vector<std::string> variables{"OCL_ICD_VENDORS=" + vendors.path(), "OCLGRIND_DATA_RACES=1",
                                     "OCLGRIND_UNIFORM_WRITES=1"};
};

TEST_P(MatrixModelOnOclgrind, RunsClean) { expect_right_and_clean(GetParam(), variables); }

TEST_F(MatrixModelOnOclgrind, HidesNoRace) {
  const ModelledUnit unit{"XMX", 8, {"5x6x24,fp16,N,T,1,0,,,BM=8 BN=8 WM=8 WN=8 LINE_BYTES=32 STAGES=1 SPLIT_K=1"}};
  EXPECT_THAT(run_on_model(unit, variables, "/STAGES == 1/d").at(0).at("log"), HasSubstr("data race"));
}

INSTANTIATE_TEST_SUITE_P(
    Units, MatrixModelOnOclgrind,
    testing::Values(
        ModelledUnit{"WMMA", 3, {"12x12x35,int8,T,N,1,0,,,BM=16 BN=16 WM=16 WN=16 LINE_BYTES=32 SPLIT_K=1"}},
        ModelledUnit{"WMMA", 4, {"13x11x48,int8,N,T,1,1,,,BM=16 BN=16 WM=16 WN=16 LINE_BYTES=32 STAGES=1 SPLIT_K=1"}},
        ModelledUnit{"MFMA", 2, {"13x14x24,bf16,N,N,1,0,,,BM=16 BN=16 WM=16 WN=16 SPLIT_K=1"}},
        ModelledUnit{"XMX", 8, {"10x6x40,bf16,T,T,1,0.5,n,,BM=16 BN=8 WM=8 WN=8 LINE_BYTES=32 EARLY=1 SPLIT_K=1"}},
        ModelledUnit{"XMX", 16, {"7x13x37,int8,N,N,1,0,,,BM=8 BN=16 WM=8 WN=16 LINE_BYTES=32 SPLIT_K=2"}}),
    name_of_unit);

/// The options of the starts for a plain product, a ragged one with an epilogue and a thin one.
std::vector<std::string> matrix_starts(const Device& device) {
  const Gemm ragged = with_tight_defaults({.precision = Precision::bf16,
                                           .m = 3002,
                                           .n = 3003,
                                           .k = 1001,
                                           .a = {Transpose::plain},
                                           .beta = 1,
                                           .epilogue = {.bias = Bias::n, .activation = Activation::gelu}});
  std::vector<std::string> all;
  const bool has_fp16 = why_kernel_cannot(matrix_manifest(), large_product(), device).empty();
  for (const Gemm& problem :
       {large_product(has_fp16 ? Precision::fp16 : Precision::bf16), ragged, shape(24, 4096, 4096, Precision::int8)}) {
    const VariantSpace options = variant_space(matrix_manifest(), problem, device, {});
    for (const Point& start : options.starts)
      all.push_back(plan_call(matrix_manifest(), problem, device, options.space.configuration(start)).options);
  }
  EXPECT_THAT(all, SizeIs(5));
  return all;
}

class MatrixOnAmd : public testing::TestWithParam<std::string> {};

TEST_P(MatrixOnAmd, EveryStartHasTheInstructionAndNoSpill) {
  NEEDS_TOOL("clang 19", "/usr/bin/clang-19");
  NEEDS_TOOL("ROCm's device libraries", AMD_BITCODE);
  // Debian's device libraries are older than most of these targets, so clang will not choose among them itself.
  std::string libraries;
  for (const char* name : {"opencl", "ocml", "ockl", "oclc_isa_version_900", "oclc_abi_version_400", "oclc_daz_opt_off",
                           "oclc_finite_only_off", "oclc_unsafe_math_off", "oclc_correctly_rounded_sqrt_off"})
    libraries += fmt::format(" -Xclang -mlink-builtin-bitcode -Xclang " AMD_BITCODE "/{}.bc", name);
  const Folder folder;
  folder.write("kernel.cl", find_built_in("matrix")->source);
  for (const std::string& options : matrix_starts(amd_gpu(GetParam()))) {
    SCOPED_TRACE(options);
    const Ending ending =
        shell(folder, fmt::format("clang-19 -x cl -target amdgcn-amd-amdhsa -mcpu={} -O3 -S -nogpulib "
                                  "-mcode-object-version=4 {} kernel.cl {}\n"
                                  "grep -oE 'v_(wmma|mfma)|(vgpr_spill_count|private_segment_fixed_size):.*'"
                                  " kernel.s | sort -u",
                                  GetParam(), libraries, options));
    EXPECT_THAT(split(trim(ending.out), '\n'),
                UnorderedElementsAre(GetParam().starts_with("gfx9") ? "v_mfma" : "v_wmma", "vgpr_spill_count: 0",
                                     "private_segment_fixed_size: 0"))
        << ending.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, MatrixOnAmd, testing::Values("gfx1100", "gfx1200", "gfx908", "gfx90a", "gfx942"),
                         [](const auto& info) { return info.param; });

class MatrixOnIntel : public testing::TestWithParam<std::pair<const char*, int>> {};

TEST_P(MatrixOnIntel, EveryStartHasTheInstructionAndNoSpill) {
  const Folder folder;
  if (shell(folder, "uname -m").out != "x86_64\n") GTEST_SKIP() << "ocloc needs an x86-64 processor";
  NEEDS_TOOL("Intel's ocloc", DRIVERS "/bin/ocloc");
  const auto [processor, lanes] = GetParam();
  folder.write("kernel.cl", find_built_in("matrix")->source);
  for (const std::string& options : matrix_starts(arc_with_xmx(lanes))) {
    SCOPED_TRACE(options);
    // A driver defines its extensions' macros, which ocloc does not. An array that stays in private memory is a spill
    // too.
    const Ending ending = shell(
        folder,
        fmt::format(
            "rm -rf dump; IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$PWD/dump "
            "LD_LIBRARY_PATH=" DRIVER_LIBRARIES " " DRIVERS "/bin/ocloc compile -device {} -file kernel.cl "
            "-options '-Dcl_intel_subgroup_matrix_multiply_accumulate -Dcl_intel_subgroup_local_block_io {}' >&2\n"
            "grep -ohE 'dpas.8x8 \\([0-9]+|spill size.*|PerThread(Private|Scratch).*' dump/*.asm dump/*.cos | sort -u",
            processor, options));
    EXPECT_THAT(split(trim(ending.out), '\n'),
                UnorderedElementsAre(fmt::format("dpas.8x8 ({}", lanes), "PerThreadPrivateMemorySize= 0"))
        << ending.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, MatrixOnIntel, testing::Values(std::pair{"dg2", 8}, std::pair{"pvc", 16}),
                         [](const auto& info) { return info.param.first; });

}  // namespace
}  // namespace gemmtune
