// The kernels and the back end that need an NVIDIA card. Without one, those tests skip.

#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/run_time.h"
#include "tests/support/samples.h"

namespace gemmtune {
namespace {

bool has_card(const Folder& folder, const std::string& variant) {
  const Records plan = table_from(folder, "plan --size 256 --precision fp16 --variant " + variant);
  return number(plan.at(0), "configurations") > 0;
}

constexpr auto kOddShapes =
    "m,n,k,batch,layout,trans_a,trans_b,lda,ldb,ldc,alpha,beta,bias,activation,stride_a,stride_b,stride_c\n"
    "1,1,1,,,,,,,,,,,,,,\n"
    "131,67,301,3,col,T,N,,,,-0.75,2.5,m,silu,,,\n"
    "264,520,200,2,,T,N,272,528,1072,3,,m,relu,8,0,528\n"
    "2500,3000,72,,,N,T,,,,,,n,gelu,,,\n"
    "17,40,5003,,,T,T,24,5008,,,1,,,,,\n";

/// Their factors and activations suit int8, and their sums are long enough for `emulated`.
constexpr auto kWholeShapes =
    "m,n,k,batch,layout,trans_a,trans_b,lda,ldb,ldc,alpha,beta,bias,activation,stride_a,stride_b,stride_c\n"
    "131,67,301,3,col,T,N,,,,-2,3,m,relu,,,\n"
    "264,520,208,2,,T,N,272,528,1072,3,,m,relu,16,0,528\n"
    "520,300,200,,,N,N,,,,,,n,,,,\n"
    "1500,2112,80,,,N,T,,,,,,n,relu,,,\n"
    "17,40,5003,,,T,T,24,5008,,,1,,,,,\n";

constexpr auto kQuantizedShapes =
    "m,n,k,batch,trans_b,lda,ldb,alpha,beta,bias,activation,stride_b\n"
    "1,1,256,,T,,,,,,,\n"
    "1,333,2816,,T,,,,,n,silu,\n"
    "13,100,1024,3,T,1028,1280,-0.75,2.5,m,,\n"
    "70,129,512,2,T,,,,,,gelu,0\n"
    "16,4096,4096,,T,,,,,,,\n";

/// Runs random configurations on the shapes, and expects each to be right.
void expect_right(const Folder& folder, const std::string& variant, const std::string& precisions, int evals,
                  const std::string& shapes = kOddShapes) {
  folder.write("odd.csv", shapes);
  table_from(folder, fmt::format("run odd.csv --variant {} --precision {} --strategy random --evals {} --iterations 1",
                                 variant, precisions, evals));
  const Records rows = table_from(folder, "results --history");
  EXPECT_GE(std::ssize(rows), (std::ranges::count(shapes, '\n') - 1) * evals);
  for (const Record& row : rows) {
    if (row.at("status") == "unsupported" && variant.find('|') != std::string::npos) continue;
    EXPECT_THAT(row.at("status"), AnyOf("ok", "bad_timing"))
        << row.at("precision") << " m=" << row.at("m") << " " << row.at("parameters") << ": " << row.at("reason");
  }
}

TEST(Nvidia, MmaIsRightOnOddShapes) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "mma", "fp16|bf16|tf32|fp64", 8);
}

TEST(Nvidia, MatrixIsRightOnOddShapes) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "matrix", "fp16|bf16|int8", 6, kWholeShapes);
}

TEST(Nvidia, MmaIsRightWithAmperesFp64Shape) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "mma", "fp64 --params FP64_ROWS=8", 1);
}

TEST(Nvidia, WgmmaIsRightOnOddShapes) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(folder, "wgmma", "fp16|bf16|tf32", 8);
}

TEST(Nvidia, WgmmaIsRightWhenItsTeamsTakeTurns) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(
      folder, "wgmma", "bf16 --params PINGPONG=1", 16,
      "m,n,k,batch,trans_a,trans_b,beta,bias\n2500,3000,72,,N,T,,n\n1001,1096,1283,7,T,N,,m\n3001,2001,300,,,,2,\n");
}

TEST(Nvidia, MmaTmaIsRightOnOddShapes) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  // A stage that is refilled too early shows only where the ring goes round many times on a full card.
  expect_right(folder, "mma_tma", "fp64", 8, kOddShapes + std::string("2000,2000,2000,,,,,,,,,,,,,,\n"));
}

TEST(Nvidia, MmaAndWgmmaAreRightInEightBits) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(folder, "mma|wgmma", "int8|fp8", 8, kWholeShapes);
}

TEST(Nvidia, EmulatedIsRightOnOddShapesAndHardInputs) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(folder, "emulated", "fp32e", 8, kWholeShapes);
}

TEST(Nvidia, EmulatedOnMmaIsRightOnOddShapesAndHardInputs) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "emulated_mma", "fp32e", 4, kWholeShapes);
}

TEST(Nvidia, TheFp64TensorCoresAreRightInComplex128) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(folder, "mma|mma_tma", "complex128 --activation none --trans-b N|C", 4);
}

TEST(Nvidia, StreamKIsRight) {
  const Folder folder;
  if (!has_card(folder, "wgmma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 9.0";
  expect_right(folder, "regtiled|mma|mma_tma|wgmma|emulated", "fp16|fp64|fp32e --params STREAM_K=1", 4,
               "m,n,k,trans_b,beta,bias\n1576,3072,2048,T,,n\n2056,1001,1283,N,0.5,\n");
}

TEST(Nvidia, QuantizedIsRightOnOddShapes) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "quantized|quantized_wgmma|emulated|emulated_mma", "q4_0|q8_0", 8, kQuantizedShapes);
}

TEST(Nvidia, RegtiledIsRightWithAsynchronousCopies) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  expect_right(folder, "regtiled", "fp32|fp64", 8);
}

using NvidiaLibrary = RunTime;

TEST_F(NvidiaLibrary, PassesItsOwnCheckAndKeepsSpecialValues) {
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  device_name = "nvidia";
  const Tuned defaults;
  for (const Precision precision : every<Precision>()) {
    for (const Gemm& given :
         {Gemm{.m = 1, .n = 1024, .k = 2016},
          Gemm{.m = 2304, .n = 1032, .k = 480, .epilogue = {.bias = Bias::n, .activation = Activation::gelu}},
          Gemm{.m = 70,
          .n = 301,
          .k = 4064,
          .b = {Transpose::plain},
          .beta = 2,
          .epilogue = {.activation = Activation::relu}}}) {
      Gemm problem = given;
      problem.precision = precision;
      problem = made_possible(problem);
      EXPECT_EQ(fault_of(defaults, problem, is_integer(precision) ? InputKind::uniform : InputKind::non_finite), "")
          << describe(problem);
      EXPECT_THAT(defaults.explain(as_call(problem, target().queue().commands)).reason, Not(HasSubstr("failed")))
          << describe(problem);
    }
  }
}

TEST(Nvidia, CublasIsRightInEachPrecision) {
  const Folder folder;
  if (where(table_from(folder, "variants"), "variant", "cublas").empty()) GTEST_SKIP() << "needs cuBLAS and its GPU";
  expect_right(folder, "cublas|cublaslt", "fp32|fp64|fp16|bf16|tf32", 2);
}

TEST(Nvidia, ClBlastRunsEachTunedConfigurationThatIsOffered) {
  const Folder folder;
  if (!has_card(folder, "mma")) GTEST_SKIP() << "needs an NVIDIA GPU of compute capability 8.0 or later";
  // Tiles this deep reach past the local memory that CLBlast allows.
  table_from(folder, "run --size 200 --variant clblast-tuned --params KWG=64 --strategy random --evals 24");
  EXPECT_THAT(column(table_from(folder, "results"), "reason"), AllOf(SizeIs(24), Each("")));
}

TEST(Nvidia, TensorCoreVariantsAreUnsupportedOnAProcessor) {
  const Folder folder;
  table_from(folder, "run --size 16 --precision fp16 --device cpu --variant mma|wgmma|naive --evals 1");
  const Records refused = where(table_from(folder, "results"), "status", "unsupported");
  EXPECT_THAT(column(refused, "variant"), UnorderedElementsAre("mma", "wgmma"));
  EXPECT_THAT(column(refused, "reason"), Each(HasSubstr("compute_capability")));
}

}  // namespace
}  // namespace gemmtune
