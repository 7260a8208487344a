// The arguments and their defaults are those of clients/benchmarks/client.cpp in rocBLAS and in hipBLASLt.

#include "tuner/sweep/logs/rocm.h"

#include <array>
#include <utility>

#include "tuner/core/operands.h"

namespace gemmtune {
namespace {

/// A name, and the list of its other spellings.
using Spellings = std::pair<std::string_view, std::string_view>;

constexpr std::array<Spellings, 8> kRocmArguments{{
    {"function", "f rocblas_function"},
    {"precision", "r"},
    {"m", "M sizem"},
    {"n", "N sizen"},
    {"k", "K sizek"},
    {"transA", "transposeA"},
    {"transB", "transposeB"},
    {"batch_count", "batch"},
}};

constexpr std::array<Spellings, 10> kRocmTypes{{
    {"fp16", "f16_r h c_f16_r"},
    {"bf16", "bf16_r"},
    {"fp32", "f32_r s c_f32_r"},
    {"fp64", "f64_r d c_f64_r"},
    {"tf32", "xf32_r x c_xf32_r"},
    {"complex64", "f32_c c"},
    {"complex128", "f64_c z"},
    {"int8", "i8_r"},
    {"int32", "i32_r c_i32_r"},
    {"fp8", "f8_r"},
}};

constexpr std::string_view kReadArguments =
    "function precision m n k transA transB alpha alphai beta betai lda ldb ldc ldd stride_a stride_b stride_c "
    "stride_d batch_count "
    "a_type b_type c_type d_type compute_type math_mode call_count bias_vector bias_source bias_type activation_type";

/// These say how a call is run, checked or timed, and not what it computes.
constexpr std::string_view kHarmlessArguments =
    "i iters j cold_iters v verify t test norm_check unit_check timing initialization init algo algo_method flags "
    "solution_index solution_Index solution_name kernel_name requested_solution workspace workspace_size device "
    "parallel_devices atomics_mode atomics_allowed atomics_not_allowed api api_method fortran HMM any_stride "
    "outofplace "
    "c_equal_d c_noalias_d scale_type aux_type lde stride_e splitk wgm rotating flush flush_batch_count "
    "flush_memory_size use_gpu_timer use_user_args print_kernel_info log_function_name log_datatype name category";

/// These change the call, unless they are switched off.
constexpr std::string_view kUnusableArguments =
    "scaleA scaleB scaleC scaleD scaleAlpha_vector amaxScaleA amaxScaleB amaxD gradient use_e grouped_gemm swizzleA "
    "swizzleB activation_arg1";

template <std::size_t Size>
std::string_view usual_name(std::string_view name, const std::array<Spellings, Size>& table) {
  for (const auto& [usual, others] : table) {
    if (is_one_of(name, others)) return usual;
  }
  return name;
}

bool is_switched_on(std::string_view value) { return to_double(value) != 0.0 && lower_case(value) != "false"; }

void require_known_arguments(const LoggedArguments& arguments) {
  for (const auto& [name, value] : arguments.all()) {
    if (is_one_of(name, kReadArguments) || is_one_of(name, kHarmlessArguments)) continue;
    if (!is_one_of(name, kUnusableArguments))
      throw UnusableCall{fmt::format("the option '{}' is not known, and may change the call", name)};
    if (is_switched_on(value)) throw UnusableCall{fmt::format("a sweep has nothing like the option '{}'", name)};
  }
}

struct RocmFunction {
  std::string_view type;  ///< The s of rocblas_sgemm.
  bool hipblaslt = false;
  bool batched = false;
  bool strided = false;
};

RocmFunction rocm_function(const std::string_view written) {
  if (written == "matmul") return {"", true, true, true};
  std::string_view name = written;
  RocmFunction function;
  if (name.starts_with("rocblas_")) take_until(name, "_");
  if (name.ends_with("_64")) name.remove_suffix(3);
  if (name.ends_with("_ex")) name.remove_suffix(3);
  if (name.find("gemm") == 1) {
    function.type = name.substr(0, 1);
    name.remove_prefix(1);
  }
  if (!is_one_of(name, "gemm gemm_batched gemm_strided_batched")) throw UnusableCall{kNoGemm, std::string(written)};
  function.batched = name != "gemm";
  function.strided = name == "gemm_strided_batched";
  return function;
}

void read_rocm_types(const LoggedArguments& arguments, const RocmFunction& function, LoggedCall& call) {
  const std::string_view fallback = !function.type.empty() ? function.type : function.hipblaslt ? "h" : "s";
  const auto type = [&](const char* name, std::string_view otherwise) {
    return usual_name(arguments.text(name, otherwise), kRocmTypes);
  };
  const std::string_view all = type("precision", arguments.text("a_type", fallback));
  const std::string_view c = type("c_type", all);
  CallTypes types{type("a_type", all), type("b_type", all), type("d_type", c),
                  type("compute_type", function.hipblaslt && all != "fp64" ? "fp32" : all)};
  // This is rocblas_xf32_xdl_math_op.
  if (arguments.find("math_mode") == "1" && types.sums == "fp32") types.sums = "tf32";
  set_types(types, call.problem);
  require_c_like_d(call.problem, c == types.c);
  if (call.problem.bias != Bias::none && type("bias_type", types.c) != types.c)
    call.notes.emplace_back("A bias of another type than C's is taken to have C's.");
}

/// The result goes to D, which a sweep calls C.
void read_rocm_layout(const LoggedArguments& arguments, const RocmFunction& function, LoggedCall& call) {
  Problem& problem = call.problem;
  const auto note_raised = [&] {
    call.notes.emplace_back(
        "A leading dimension or a stride of C that is too small gets its least value, as it does in the bench "
        "program.");
  };
  const auto leading = [&](const char* name, const Storage& storage) {
    const std::int64_t written = arguments.find(name) == "0" ? 0 : arguments.size(name, 0);
    if (written > 0 && written < storage.length && storage.lines > 1) note_raised();
    return std::max(written, storage.length);
  };
  problem.lda = leading("lda", storage_of_a(problem));
  problem.ldb = leading("ldb", storage_of_b(problem));
  problem.ldc = leading(arguments.find("ldd") ? "ldd" : "ldc", storage_of_c(problem));
  require_c_like_d(problem, !arguments.find("ldc") || leading("ldc", storage_of_c(problem)) == problem.ldc);
  if (!function.strided || problem.batch == 1) return;
  problem.stride_a = arguments.stride("stride_a");
  problem.stride_b = arguments.stride("stride_b");
  problem.stride_c = arguments.stride(arguments.find("stride_d") ? "stride_d" : "stride_c");
  require_c_like_d(problem, !arguments.find("stride_c") || arguments.stride("stride_c") == problem.stride_c);
  if (const auto error = problem_error(problem); error && error->column == "stride_c") {
    problem.stride_c.reset();
    note_raised();
  }
}

}  // namespace

Activation rocm_activation(std::string_view name) {
  const std::string word = lower_case(name);
  if (word == "swish") return Activation::silu;
  if (!is_one_of(word, "none relu gelu silu")) throw UnusableCall{fmt::format("a sweep has no activation '{}'", name)};
  return parse_name<Activation>(word);
}

LoggedCall rocm_call(const LoggedArguments& written) {
  LoggedArguments arguments;
  for (const auto& [name, value] : written.all()) arguments.set(usual_name(name, kRocmArguments), value);
  LoggedCall call{.count = arguments.real("call_count", 1)};
  if (call.count <= 0) throw UnusableCall{"call_count is not above 0"};
  try {
    const RocmFunction function = rocm_function(arguments.text("function", "matmul"));
    require_known_arguments(arguments);
    Problem& problem = call.problem;
    problem.set_op_a(arguments.transpose("transA"));
    problem.set_op_b(arguments.transpose("transB"));
    problem.m = arguments.size("m");
    problem.n = arguments.size("n");
    problem.k = arguments.size("k");
    problem.alpha = {arguments.real("alpha", 1), arguments.real("alphai", 0)};
    problem.beta = {arguments.real("beta", 0), arguments.real("betai", 0)};
    if (function.batched) problem.batch = arguments.size("batch_count", 1);
    if (function.batched && !function.strided) call.notes.emplace_back(kPointerBatchNote);
    if (!function.batched && arguments.text("batch_count", "1") != "1")
      call.notes.emplace_back("A function that is not batched ignores its batch_count, as it does in rocblas-bench.");
    if (is_switched_on(arguments.text("bias_vector", "0")))
      problem.bias = arguments.find("bias_source") == "b" ? Bias::n : Bias::m;
    problem.activation = rocm_activation(arguments.text("activation_type", "none"));
    read_rocm_types(arguments, function, call);
    // The bench program ignores the imaginary parts of a real product's factors.
    if (!is_complex(problem.precision)) problem.alpha.im = problem.beta.im = 0;
    read_rocm_layout(arguments, function, call);
  } catch (UnusableCall& unusable) {
    unusable.count = call.count;
    throw;
  }
  return call;
}

}  // namespace gemmtune
