// NVIDIA's kernels on tests/simulator, with the usual check. It has five compute units.

#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/tools.h"

namespace gemmtune {
namespace {

struct SimulatedRows {
  std::string name;
  std::string variant;
  std::vector<std::string> rows;
};

/// Every measurement of the first configuration for each row. `change` is a script that edits a copy of the kernels.
Records run_on_simulator(const SimulatedRows& given, const std::string& change = "") {
  const Folder folder;
  std::string arguments =
      "run sweep.csv --evals 1 --iterations 1 --no-warm-start --timeout 200s --variant " + given.variant;
  if (!change.empty()) {
    EXPECT_EQ(shell(folder, "cp -r \"$SOURCE/kernels\" . && cd kernels/nvidia && " + change).status, 0);
    arguments += fmt::format(" --kernel kernels/nvidia/{}.toml", given.variant);
  }
  folder.write("sweep.csv", "size,precision,trans_a,trans_b,batch,beta,bias,params\n" + join(given.rows, "\n"));
  gemmtune(folder, arguments, {"LD_PRELOAD=" SIMULATED_HOPPER, "XDG_CACHE_HOME=" + folder / "cache"});
  return table_from(folder, "results --history");
}

class SimulatedHopper : public testing::TestWithParam<SimulatedRows> {
 protected:
  void SetUp() override {
    NEEDS_TOOL("clang 19", NVPTX_CLANG);
    NEEDS_TOOL("libclc", NVPTX_BITCODE);
  }
};

TEST_P(SimulatedHopper, MatchesTheReference) {
  const Records results = run_on_simulator(GetParam());
  EXPECT_THAT(where(results, "stage", "search"), SizeIs(GetParam().rows.size()));
  for (const Record& result : results) {
    EXPECT_THAT(result.at("status"), AnyOf("ok", "bad_timing"))
        << result.at("precision") << " " << result.at("parameters") << ": " << result.at("reason") << result.at("log");
  }
}

const std::vector<SimulatedRows> kSimulatedRows{
    {"mma",
     "mma",
     {"131x67x101,fp16,T,N,2,0.5,m,SPLIT_K=2", "72x136x128,int8,N,T,1,0,n", "70x41x53,complex128,C,N,2,1+1i,m",
      "130x136x900,bf16,N,T,1,0,n,STREAM_K=1 BM=64 BN=64"}},
    {"mma_tma",
     "mma_tma",
     {"131x67x101,fp64,T,T,2,0.5,m", "70x41x53,complex128,T,C,1,0,n,SPLIT_K=2",
      "130x70x155,complex128,N,N,1,0.5,none,STREAM_K=1 BM=64 BN=64"}},
    {"wgmma",
     "wgmma",
     {"131x72x104,tf32,N,N,2,0.5,m", "72x136x300,fp8,N,T,1,0,n",
      "130x136x904,fp16,N,N,1,0,n,STREAM_K=1 BM=64 BN=64 BOXES=2"}},
    {"wgmma_swapped",
     "wgmma",
     {"301x136x200,bf16,N,N,2,0,m,SWAP=1 BM=128 BN=48 PINGPONG=1 RESIDENT=1 BOXES=2 STAGES=3",
      "139x72x77,fp16,T,T,1,0.5,n,SWAP=1 BM=64 BN=64", "270x200x72,fp16,N,T,1,0,n,SWAP=0 BM=256 BN=144"}},
    {"quantized_wgmma",
     "quantized_wgmma",
     {"13x100x768,q4_0,N,T,2,0.5,m,BN=8", "70x133x512,q8_0,N,T,1,0,n,BM=128 BN=48 SPLIT_K=2"}},
    {"quantized",
     "quantized",
     {"1x133x768,q4_0,N,T,1,0,n", "13x100x512,q8_0,N,T,2,0.5,m", "7x20x256,q4_0,N,T,1,0,none,THIN=4"}},
    {"emulated_on_hard_inputs", "emulated", {"70x40x301,fp32e,T,N,2,0.5,m,BM=64 BN=64 SWIZZLE=64 SPLIT_K=2"}},
    {"emulated_with_weights",
     "emulated",
     {"136x264x256,q4_0,N,T,1,0,n,BM=128 BN=256 BOXES=2 STAGES=2 SPLIT_K=1",
      "130x136x896,q8_0,T,T,1,0.5,none,STREAM_K=1 BM=64 BN=64"}},
    {"emulated_mma",
     "emulated_mma",
     {"131x67x160,q4_0,T,T,2,0.5,m", "35x19x131,fp32e,N,N,1,0,none,BM=64 BN=32",
      "130x136x512,q8_0,N,T,1,0,n,STREAM_K=1"}},
    {"matrix",
     "matrix",
     {"37x44x128,fp16,N,N,1,0,none,BM=32 BN=32 WM=16 WN=32 LINE_BYTES=64 EARLY=1 SPLIT_K=1",
      "13x7x48,int8,N,T,1,0,none,BM=16 BN=16 WM=16 WN=16"}},
    {"regtiled", "regtiled", {"131x67x101,fp32,N,T,1,0.5,m,ASYNC=1"}},
};

INSTANTIATE_TEST_SUITE_P(Nvidia, SimulatedHopper, testing::ValuesIn(kSimulatedRows),
                         [](const auto& info) { return info.param.name; });

using SimulatedMistake = SimulatedHopper;

TEST_F(SimulatedMistake, AMissingWaitForACopyIsWrong) {
  const Records results = run_on_simulator({"", "mma", {"64x64x512,fp16"}}, "sed -i '/AWAIT_COPIES/d' mma.cl");
  EXPECT_THAT(column(results, "status"), ElementsAre("wrong"));
}

/// The library runs no hard inputs, so its trial alone must reach each way of falling back.
TEST_F(SimulatedMistake, TheOutliersReachEveryPathOfTheFallBack) {
  for (const char* change :
       {"s/sum += A_AT/sum -= A_AT/", "s/strip\\[j\\]\\[i\\] += /strip[j][i] -= /", "s/] += a_tile/] -= a_tile/"}) {
    const Records results =
        run_on_simulator({"", "emulated", {"137x269x160,q8_0,N,T,1,0,none,BM=128 BN=128 SPLIT_K=1"}},
                         fmt::format("sed -i '{}' fall_back.cl", change));
    EXPECT_THAT(column(results, "reason"), ElementsAre(HasSubstr("huge elements that meet only zeros"))) << change;
  }
}

}  // namespace
}  // namespace gemmtune
