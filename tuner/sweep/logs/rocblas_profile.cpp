// With ROCBLAS_LAYER=4 or HIPBLASLT_LOG_MASK=64, a YAML list of the distinct calls is written when the program ends:
//   - { rocblas_function: "rocblas_sgemm", transA: 'N', transB: 'T', M: 32, N: 100, K: 100, call_count: 70 }
// Each entry is parsed alone, since the list may be long and may stand among the program's own output.

#include "tuner/sweep/logs/formats.h"
#include "tuner/sweep/logs/rocm.h"
#include "tuner/sweep/logs/yaml_arguments.h"

namespace gemmtune {
namespace {

std::string_view find_profile_entry(std::string_view line) {
  if (const std::size_t dash = line.find("- {"); dash != std::string_view::npos) return line.substr(dash + 2);
  // A YAML tool may have saved the list with a line for each argument.
  line = trim(line);
  return line.starts_with("- ") && line.find(": ") != std::string_view::npos ? line.substr(2) : "";
}

bool continues_profile_entry(std::string_view record, std::string_view line) {
  if (record.starts_with('{') && record.find('}') != std::string_view::npos) return false;
  return (line.starts_with(' ') || line.starts_with('\t')) && !trim(line).starts_with("- ");
}

std::optional<LoggedCall> read_profile_entry(std::string_view record) {
  if (record.find("function") == std::string_view::npos) return std::nullopt;
  const YamlArguments arguments(record);
  if (!arguments.find("rocblas_function") && arguments.find("function") != "matmul") return std::nullopt;
  LoggedCall call = rocm_call(arguments);
  if (arguments.find("rocblas_function") && (call.problem.alpha == 2 || call.problem.beta == 2))
    call.notes.emplace_back("rocBLAS's profile writes 2 for every alpha or beta other than 0, 1 and -1.");
  return call;
}

}  // namespace

const LogFormat kRocblasProfileFormat{find_profile_entry, continues_profile_entry, read_profile_entry};

}  // namespace gemmtune
