// With CUBLASLT_LOG_LEVEL=2 or more, cuBLASLt traces each product, and omits the attributes that have their defaults:
//   [date][cublasLt][644][Trace][cublasLtMatmul] A=0X7F00 Adesc=[type=R_16F rows=768 cols=2304 ld=768] ...
//   computeDesc=[computeType=COMPUTE_32F transa=OP_T epilogue=EPILOGUE_BIAS] algo=[...] beta=0 outOfPlace=0
// cublasLt.h defines the attributes.

#include <array>
#include <tuple>

#include "tuner/sweep/logs/formats.h"
#include "tuner/sweep/logs/nvidia.h"

namespace gemmtune {
namespace {

std::string_view find_cublaslt(std::string_view line) {
  constexpr std::string_view kTrace = "[Trace][";
  const std::size_t start = line.find("[Trace][cublasLt");
  return start == std::string_view::npos ? "" : line.substr(start + kTrace.size());
}

/// "a=1 b=[c=2 d=3]" has the attributes a and b.
LoggedArguments attributes_in(std::string_view text) {
  LoggedArguments attributes;
  while (!(text = trim(text)).empty()) {
    const std::string_view name = take_until(text, "=");
    const bool is_list = text.starts_with('[');
    if (is_list && text.find(']') == std::string_view::npos) throw UnusableCall{kIncompleteCall, std::string(name)};
    attributes.set(name, is_list ? take_until(text, "]").substr(1) : take_until(text, " "));
  }
  return attributes;
}

/// The attributes of a descriptor. Those that are not `known` get a note.
LoggedArguments descriptor_of(const LoggedArguments& trace, const char* name, std::string_view known,
                              LoggedCall& call) {
  LoggedArguments attributes = attributes_in(trace.text(name));
  for (const auto& attribute : attributes.all()) {
    if (!is_one_of(attribute.first, known))
      call.notes.push_back(fmt::format("cuBLASLt's attribute {} is not known, and is ignored.", attribute.first));
  }
  return attributes;
}

struct LtMatrix {
  std::string_view type;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t ld = 0;
  std::int64_t batch = 0;
  std::int64_t stride = 0;
  Layout layout = Layout::col;

  bool operator==(const LtMatrix&) const = default;
};

LtMatrix lt_matrix(const LoggedArguments& trace, const char* name, LoggedCall& call) {
  const LoggedArguments matrix =
      descriptor_of(trace, name, "type rows cols ld batchCount stridedBatchOffset order", call);
  const std::string_view order = matrix.text("order", "COL");
  if (!order.ends_with("COL") && !order.ends_with("ROW"))
    throw UnusableCall{"a matrix is stored in tiles", std::string(order)};
  return {nvidia_type(matrix.text("type")),
          matrix.size("rows"),
          matrix.size("cols"),
          matrix.size("ld"),
          matrix.size("batchCount", 1),
          matrix.stride("stridedBatchOffset").value_or(0),
          order.ends_with("ROW") ? Layout::row : Layout::col};
}

/// The bias has a value for each row of D.
std::pair<Bias, Activation> lt_epilogue(std::string_view name) {
  static constexpr std::array<std::tuple<std::string_view, Bias, Activation>, 6> kEpilogues{{
      {"EPILOGUE_DEFAULT", Bias::none, Activation::none},
      {"EPILOGUE_RELU", Bias::none, Activation::relu},
      {"EPILOGUE_GELU", Bias::none, Activation::gelu},
      {"EPILOGUE_BIAS", Bias::m, Activation::none},
      {"EPILOGUE_RELU_BIAS", Bias::m, Activation::relu},
      {"EPILOGUE_GELU_BIAS", Bias::m, Activation::gelu},
  }};
  for (const auto& [known, bias, activation] : kEpilogues) {
    if (name == known) return {bias, activation};
  }
  throw UnusableCall{"the epilogue has a second output or a gradient", std::string(name)};
}

std::optional<LoggedCall> read_cublaslt(std::string_view record) {
  const std::string_view function = take_until(record, "]");
  if (!function.ends_with("Matmul")) throw UnusableCall{kNoGemm, std::string(function)};
  const LoggedArguments trace = attributes_in(record);
  LoggedCall call{.notes = {"cuBLASLt does not log alpha, so it takes its default, 1."}};
  const LoggedArguments compute = descriptor_of(
      trace, "computeDesc", "computeType scaleType transa transb epilogue biasPointer smCountTarget", call);
  const LtMatrix a = lt_matrix(trace, "Adesc", call);
  const LtMatrix b = lt_matrix(trace, "Bdesc", call);
  const LtMatrix d = lt_matrix(trace, "Ddesc", call);
  Problem& problem = call.problem;
  set_types({a.type, b.type, d.type, nvidia_type(compute.text("computeType"))}, problem);
  std::tie(problem.bias, problem.activation) = lt_epilogue(compute.text("epilogue", "EPILOGUE_DEFAULT"));
  problem.layout = d.layout;
  problem.set_op_a(compute.transpose("transa"));
  problem.set_op_b(compute.transpose("transb"));
  problem.k = problem.trans_a ? a.rows : a.columns;
  // A matrix in the other order is the transpose of one in D's.
  problem.trans_a ^= a.layout != d.layout;
  problem.trans_b ^= b.layout != d.layout;
  if (is_complex(problem.precision) && ((problem.conj_a && !problem.trans_a) || (problem.conj_b && !problem.trans_b)))
    throw UnusableCall{"a matrix is conjugated without being transposed"};
  problem.m = d.rows;
  problem.n = d.columns;
  problem.batch = d.batch;
  std::tie(problem.lda, problem.ldb, problem.ldc) = std::tie(a.ld, b.ld, d.ld);
  std::tie(problem.stride_a, problem.stride_b, problem.stride_c) = std::tie(a.stride, b.stride, d.stride);
  problem.beta = trace.real("beta", 0);
  require_c_like_d(problem, problem.beta == 0 || lt_matrix(trace, "Cdesc", call) == d);
  return call;
}

}  // namespace

const LogFormat kCublasLtFormat{find_cublaslt, nullptr, read_cublaslt};

}  // namespace gemmtune
