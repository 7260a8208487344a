// PyTorch's TunableOp writes each distinct call once (aten/src/ATen/cuda/tunable/GemmCommon.h):
//   GemmStridedBatchedTunableOp_Half_TN,tn_4096_1024_2560_B_8_ld_2560_2560_4096
// Older versions give no leading dimensions. PYTORCH_TUNABLEOP_BLAS_LOG=1 appends "BLAS_PARAMS: - { ... }".

#include "tuner/sweep/cells.h"
#include "tuner/sweep/logs/formats.h"
#include "tuner/sweep/logs/rocm.h"
#include "tuner/sweep/logs/yaml_arguments.h"

namespace gemmtune {
namespace {

std::string_view find_tunable_op(std::string_view line) {
  const std::size_t middle = line.find("TunableOp_");
  if (middle == std::string_view::npos) return {};
  return line.substr(line.find_last_of(" \t,;:]\"", middle) + 1);
}

/// The next cell, also of a list that a spreadsheet has saved.
std::string_view take_cell(std::string_view& record) {
  std::string_view cell = trim(take_until(record, ",;\t"));
  if (cell.starts_with('"')) cell.remove_prefix(1);
  return trim(take_until(cell, "\""));
}

LoggedArguments shape_arguments(std::string_view shape) {
  LoggedArguments arguments;
  const std::string_view transposes = take_until(shape, "_");
  if (transposes.size() != 2) throw UnusableCall{kIncompleteCall, "it has no shape"};
  arguments.set("transa", transposes.substr(0, 1));
  arguments.set("transb", transposes.substr(1));
  const auto take = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (shape.empty()) throw UnusableCall{kIncompleteCall, fmt::format("{} is missing", name)};
      arguments.set(name, take_until(shape, "_"));
    }
  };
  take({"m", "n", "k"});
  while (!shape.empty()) {
    const std::string_view word = take_until(shape, "_");
    if (word == "B") {
      take({"batch"});
    } else if (word == "ld") {
      take({"lda", "ldb", "ldc"});
    } else {
      throw UnusableCall{"a part of the shape is not understood", std::string(word)};
    }
  }
  return arguments;
}

/// The types of A and B stay those of the operation's name, since these arguments call complex numbers real.
void add_blas_arguments(const LoggedArguments& arguments, Problem& problem) {
  problem.alpha = arguments.real("alpha", 1);
  problem.beta = arguments.real("beta", 0);
  problem.stride_a = arguments.stride("stride_a");
  problem.stride_b = arguments.stride("stride_b");
  problem.stride_c = arguments.stride("stride_c");
  problem.activation = rocm_activation(arguments.text("activation", "none"));
  problem.fp32_output = has_narrow_c(problem.precision) && arguments.find("c_type") == "f32_r";
  if (problem.precision == Precision::fp32 && arguments.find("compute_type") == "xf32_r")
    problem.precision = Precision::tf32;
}

std::optional<LoggedCall> read_tunable_op(std::string_view record) {
  std::string_view signature = take_cell(record);
  const std::string_view operation = take_until(signature, "_");
  if (!is_one_of(operation, "GemmTunableOp GemmAndBiasTunableOp GemmStridedBatchedTunableOp"))
    throw UnusableCall{kScalesOrGroups, std::string(operation)};
  const LoggedArguments shape = shape_arguments(take_cell(record));
  LoggedCall call;
  Problem& problem = call.problem;
  const std::string_view type = signature.substr(0, signature.rfind('_'));
  try {
    problem.precision = parse_precision(type == "c10::complex<float>"    ? "complex64"
                                        : type == "c10::complex<double>" ? "complex128"
                                                                         : type);
  } catch (const InputError&) {
    throw UnusableCall{fmt::format("no precision multiplies {}", type)};
  }
  read_blas_arguments(shape, problem);
  if (operation == "GemmStridedBatchedTunableOp") problem.batch = shape.size("batch");
  if (operation == "GemmAndBiasTunableOp") problem.bias = Bias::m;
  if (const std::size_t brace = record.find('{'); brace != std::string_view::npos) {
    add_blas_arguments(YamlArguments(record.substr(brace, record.find('}') + 1 - brace)), problem);
    call.notes = {"TunableOp gives no counts of calls, so each line counts as one."};
  } else {
    call.notes = {
        "TunableOp gives no strides, counts of calls or activation, so batches are taken as packed, each line counts "
        "as one call, and none has an activation."};
  }
  return call;
}

}  // namespace

const LogFormat kTunableOpFormat{find_tunable_op, nullptr, read_tunable_op};

}  // namespace gemmtune
