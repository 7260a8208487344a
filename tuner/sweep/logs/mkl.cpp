// With MKL_VERBOSE=1, MKL prints each call with the arguments of its Fortran interface, so a row-major one is turned:
//   MKL_VERBOSE SGEMM(T,N,48,500,700,0x7ffd10,0x1000,700,0x2000,700,0x7ffd18,0x3000,48) 1.21ms CNR:OFF

#include <array>

#include "tuner/sweep/logs/formats.h"

namespace gemmtune {
namespace {

struct MklRoutine {
  std::string_view prefix;
  CallTypes types;
};

constexpr std::array<MklRoutine, 7> kMklRoutines{{
    {"SGEMM", {"fp32", "fp32", "fp32", "fp32"}},
    {"DGEMM", {"fp64", "fp64", "fp64", "fp64"}},
    {"HGEMM", {"fp16", "fp16", "fp16", "fp16"}},
    {"CGEMM", {"complex64", "complex64", "complex64", "complex64"}},
    {"ZGEMM", {"complex128", "complex128", "complex128", "complex128"}},
    {"GEMM_BF16BF16F32", {"bf16", "bf16", "fp32", "fp32"}},
    {"GEMM_F16F16F32", {"fp16", "fp16", "fp32", "fp32"}},
}};

/// The names of the arguments, by what follows the routine's prefix.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kMklForms{{
    {"", "transa transb m n k alpha a lda b ldb beta c ldc"},
    {"_COMPUTE", "transa transb m n k a lda b ldb beta c ldc"},
    {"_BATCH", "transa transb m n k alpha a lda b ldb beta c ldc groups batch"},
    {"_BATCH_STRIDED", "transa transb m n k alpha a lda stride_a b ldb stride_b beta c ldc stride_c batch"},
}};

std::string_view find_mkl(std::string_view line) {
  constexpr std::string_view kMarker = "MKL_VERBOSE ";
  const std::size_t start = line.find(kMarker);
  if (start == std::string_view::npos) return {};
  line.remove_prefix(start + kMarker.size());
  // The first line, with MKL's version, has a space before any bracket.
  if (line.find('(') > line.find(' ')) return {};
  const std::size_t end = line.find(')');
  return end == std::string_view::npos ? line : line.substr(0, end + 1);
}

LoggedCall mkl_call(std::string_view names, std::string_view values, const CallTypes& types) {
  if (!values.ends_with(')')) throw UnusableCall{kIncompleteCall};
  LoggedArguments arguments;
  while (!names.empty() && !values.empty()) arguments.set(take_until(names, " "), trim(take_until(values, ",)")));
  if (!names.empty()) throw UnusableCall{kIncompleteCall};
  // Only the first group's sizes are printed.
  if (arguments.size("groups", 1) > 1) throw UnusableCall{kScalesOrGroups};
  LoggedCall call{.notes = {"MKL logs alpha and beta as pointers, so they take their defaults, 1 and 0."}};
  if (arguments.find("groups")) call.notes.emplace_back(kPointerBatchNote);
  read_blas_arguments(arguments, call.problem);
  set_types(types, call.problem);
  return call;
}

std::optional<LoggedCall> read_mkl(std::string_view record) {
  std::string_view function = take_until(record, "(");
  if (function.ends_with("_64")) function.remove_suffix(3);
  for (const auto& [prefix, types] : kMklRoutines) {
    for (const auto& [suffix, names] : kMklForms) {
      if (function.starts_with(prefix) && function.substr(prefix.size()) == suffix)
        return mkl_call(names, record, types);
    }
  }
  if (function.starts_with("GEMM_") || function.ends_with("GEMM3M"))
    throw UnusableCall{fmt::format("no precision matches {}", function)};
  throw UnusableCall{kNoGemm, std::string(function)};
}

}  // namespace

const LogFormat kMklFormat{find_mkl, nullptr, read_mkl};

}  // namespace gemmtune
