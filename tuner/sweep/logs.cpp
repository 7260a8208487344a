#include "tuner/sweep/logs.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <sstream>

#include "tuner/sweep/requests.h"

namespace gemmtune {
namespace {

using Cells = std::map<std::string, std::string>;

/// Goes through a sweep row, so that a log's numbers meet the same checks as a sweep's.
Problem problem_from(const Cells& cells) {
  SweepRow row{"the call", {{"layout", {"col"}}}};
  for (const auto& [column, text] : cells)
    row.cells[column] = {text, {std::make_shared<const CellSource>(CellSource{column, ""})}};
  const std::vector<Request> requests = expand({row});
  if (requests.size() != 1) throw InputError("a call has one value for each size");
  return requests.front().problem;
}

/// "GemmTunableOp_Half_TN,tn_4096_1024_2560_B_8_ld_2560_2560_4096", where the batch and the lds may be missing.
Problem tunable_op_call(const std::string& line) {
  const auto columns = split(line, ',');
  const auto operation = split(columns[0], '_');
  if (operation[0] != "GemmTunableOp" && operation[0] != "GemmStridedBatchedTunableOp") {
    throw InputError("{} is no plain GEMM", operation[0]);
  }
  const auto words = split(columns.size() > 1 ? columns[1] : "", '_');
  if (operation.size() != 3 || words.size() < 4 || words[0].size() != 2) throw InputError("the call is incomplete");
  Cells cells{{"precision", operation[1]},
              {"trans_a", words[0].substr(0, 1)},
              {"trans_b", words[0].substr(1)},
              {"m", words[1]},
              {"n", words[2]},
              {"k", words[3]}};
  auto rest = std::span(words).subspan(4);
  if (rest.size() >= 2 && rest[0] == "B") {
    cells["batch"] = rest[1];
    rest = rest.subspan(2);
  }
  if (rest.size() == 4 && rest[0] == "ld") {
    cells.insert({{"lda", rest[1]}, {"ldb", rest[2]}, {"ldc", rest[3]}});
  } else if (!rest.empty()) {
    throw InputError("'{}' in the shape is not understood", rest[0]);
  }
  return problem_from(cells);
}

/// A bench command's options, without their dashes. A flag has an empty value.
class BenchOptions {
 public:
  explicit BenchOptions(const std::string& command) {
    std::istringstream words(command);
    std::string name;
    for (std::string word; words >> word;) {
      if (word.starts_with('-') && !to_double(word)) {
        name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
        values_[name];
      } else {
        values_[name] = word;
      }
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::string get(const std::string& name, const std::string& fallback = "") const {
    return has(name) ? values_.at(name) : fallback;
  }

 private:
  std::map<std::string, std::string> values_;
};

std::string precision_of(const BenchOptions& options) {
  const std::string type = options.get("a_type", options.get("r", options.get("precision", "f32_r")));
  for (const char* other : {"b_type", "c_type", "d_type"}) {
    if (options.get(other, type) != type) throw InputError("A is {} and --{} is {}", type, other, options.get(other));
  }
  std::string compute = options.get("compute_type", type);
  if (compute.starts_with("c_")) compute.erase(0, 2);
  static const Cells precisions{{"f32_r f32_r", "fp32"},
                                {"f64_r f64_r", "fp64"},
                                {"f16_r f32_r", "fp16"},
                                {"bf16_r f32_r", "bf16"},
                                {"f32_r xf32_r", "tf32"}};
  const auto found = precisions.find(type + " " + compute);
  if (found == precisions.end()) throw InputError("no precision stores {} and sums in {}", type, compute);
  return found->second;
}

void require_plain_gemm(const BenchOptions& options) {
  static const std::set<std::string> functions{"gemm", "gemm_ex", "gemm_strided_batched", "gemm_strided_batched_ex",
                                               "matmul"};
  const std::string function = options.get("f", options.get("function", "matmul"));
  if (!functions.contains(function)) throw InputError("{} is no GEMM on strided matrices", function);
  if (options.has("bias_vector") || options.has("grouped_gemm") || options.get("activation_type", "none") != "none") {
    throw InputError("the call has a bias, an activation or groups");
  }
  if (options.get("ldd", options.get("ldc")) != options.get("ldc")) throw InputError("ldd differs from ldc");
}

Problem bench_call(const std::string& command) {
  const BenchOptions options(command);
  require_plain_gemm(options);
  Cells cells{{"precision", precision_of(options)}};
  static const Cells columns{{"m", "m"},
                             {"n", "n"},
                             {"k", "k"},
                             {"lda", "lda"},
                             {"ldb", "ldb"},
                             {"ldc", "ldc"},
                             {"alpha", "alpha"},
                             {"beta", "beta"},
                             {"batch_count", "batch"},
                             {"transposeA", "trans_a"},
                             {"transposeB", "trans_b"},
                             {"transA", "trans_a"},
                             {"transB", "trans_b"}};
  for (const auto& [option, column] : columns) {
    // For real numbers, the conjugate transpose is the transpose.
    if (options.has(option)) cells[column] = options.get(option) == "C" ? "T" : options.get(option);
  }
  Problem problem = problem_from(cells);
  for (const auto& [option, matrix] : {std::pair{"stride_a", storage_of_a(problem)},
                                       {"stride_b", storage_of_b(problem)},
                                       {"stride_c", storage_of_c(problem)}}) {
    if (problem.batch == 1 || !options.has(option) || to_integer(options.get(option)) == matrix.stride) continue;
    throw InputError("--{} is {}, and a sweep's matrices follow each other at {}", option, options.get(option),
                     matrix.stride);
  }
  return problem;
}

/// Nothing for a line that is no call.
std::optional<Problem> call_in(std::string line) {
  for (const char* program : {"rocblas-bench ", "hipblaslt-bench "}) {
    if (const auto start = line.find(program); start != std::string::npos) return bench_call(line.substr(start));
  }
  std::erase(line, '"');
  return split(line, ',')[0].find("TunableOp_") != std::string::npos ? std::optional(tunable_op_call(line))
                                                                     : std::nullopt;
}

}  // namespace

Log read_log(const std::string& text, const std::string& file) {
  if (text.find('\0') != std::string::npos) throw InputError("{} is UTF-16 or a binary file; save it as UTF-8", file);
  Log log;
  std::map<Problem, std::size_t> places;
  std::istringstream lines(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    try {
      if (trim(line).find('\r') != std::string_view::npos && call_in(line))
        throw InputError("a bare CR stands inside the line");
      const auto problem = call_in(line);
      if (!problem) {
        if (!trim(line).empty() && !line.starts_with("Validator")) ++log.other_lines;
        continue;
      }
      const auto [place, added] = places.emplace(*problem, log.problems.size());
      if (added) log.problems.push_back({*problem});
      ++log.problems[place->second].calls;
    } catch (const InputError& error) {
      log.left_out.push_back({number, error.what()});
    }
  }
  return log;
}

}  // namespace gemmtune
