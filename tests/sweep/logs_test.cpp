#include "tuner/sweep/logs.h"

#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace gemmtune {
namespace {

std::vector<std::string> shapes_in(const std::string& text) {
  std::vector<std::string> shapes;
  for (const auto& [problem, calls] : read_log(text, "log").problems)
    shapes.push_back(fmt::format("{} x{}", describe(problem), calls));
  return shapes;
}

TEST(Logs, TunableOpListsGiveColumnMajorShapesWithTheirRepeats) {
  EXPECT_THAT(shapes_in("\xef\xbb\xbfGemmTunableOp_Half_TN,tn_40_10_25_ld_32_25_40\r\n"
                        "Validator,PT_VERSION,2.5.0\r\n"
                        "GemmStridedBatchedTunableOp_BFloat16_NN,nn_4_5_6_B_8_ld_4_6_4,Default,0.01\r\n"
                        "GemmTunableOp_float_NT,nt_7_8_9\r\n"
                        "GemmTunableOp_Half_TN,tn_40_10_25_ld_32_25_40"),
              ElementsAre("40x10x25 fp16 TN col lda=32 x2", "4x5x6 bf16 col batch=8 x1", "7x8x9 fp32 NT col x1"));
}

TEST(Logs, BenchCommandsAreFoundAmongOtherOutput) {
  const std::string text =
      "epoch 1\n"
      "./rocblas-bench -f gemm -r f64_r --transposeA N --transposeB C -m 12 -n 6 -k 3 --alpha -1 --lda 12 --ldb 6 "
      "--beta 1 --ldc 16\n"
      "hipblaslt-bench -m 4 -n 5 -k 6 --transA T --transB N --a_type f16_r --b_type f16_r --c_type f16_r"
      " --compute_type f32_r --batch_count 2 --stride_a 24 --activation_type none\n";
  EXPECT_THAT(shapes_in(text),
              ElementsAre("12x6x3 fp64 NT col ldc=16 alpha=-1 beta=1 x1", "4x5x6 fp16 TN col batch=2 x1"));
  EXPECT_EQ(read_log(text, "log").other_lines, 1);
}

TEST(Logs, ACallThatNoRowCanExpressIsListedWithItsCause) {
  for (const auto& [line, cause] : {
           std::pair{"GemmAndBiasTunableOp_Half_TN,tn_4_4_4", "no plain GEMM"},
           {"GemmTunableOp_Half_TN,tn_4_4", "incomplete"},
           {"GemmTunableOp_float_NN,nn_4_0_4", "at least 1"},
           {"rocblas-bench -f trsm -m 4 -n 4", "trsm"},
           {"rocblas-bench -f gemm -r f32_c -m 4 -n 4 -k 4", "f32_c"},
           {"rocblas-bench -f gemm -r f16_r -m 4 -n 4 -k 4", "sums in f16_r"},
           {"rocblas-bench -f gemm_ex -m 4 -n 4 -k 4 --a_type f16_r --c_type f32_r", "c_type"},
           {"rocblas-bench -f gemm_strided_batched -m 4 -n 4 -k 4 --batch_count 2 --stride_b 0", "stride_b"},
           {"hipblaslt-bench -m 4 -n 4 -k 4 --bias_vector", "bias"},
       }) {
    const Log log = read_log(std::string("\n") + line, "log");
    EXPECT_THAT(log.problems, IsEmpty());
    ASSERT_EQ(log.left_out.size(), 1) << line;
    EXPECT_EQ(log.left_out[0].line, 2);
    EXPECT_THAT(log.left_out[0].reason, HasSubstr(cause));
  }
}

TEST(Logs, ImportPrintsASweepThatPlanReads) {
  const Folder folder;
  folder.write("calls.csv", "GemmTunableOp_float_TN,tn_40_10_25\nGemmTunableOp_float_TN,tn_40_10_25\n");
  folder.write("sweep.csv", gemmtune(folder, "import calls.csv").out);
  const Record row = table_from(folder, "plan sweep.csv --variant naive").at(0);
  EXPECT_EQ(row.at("layout") + row.at("trans_a") + row.at("m"), "colT40");
  EXPECT_EQ(number(row, "weight"), 2);
}

}  // namespace
}  // namespace gemmtune
