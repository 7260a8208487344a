#include "tuner/core/problem.h"

#include <cmath>
#include <limits>
#include <utility>
#include "tuner/core/operands.h"
#include "tuner/core/variant.h"

namespace gemmtune {
namespace {

Storage storage(std::int64_t rows, std::int64_t columns, std::int64_t ld, Stride stride, bool transposed,
                Layout layout) {
  if (transposed != (layout == Layout::col)) std::swap(rows, columns);
  return {rows, columns, ld, stride.value_or(rows * ld)};
}

/// What the problem has beyond a plain product, each part after a space.
std::string extensions_of(const Problem& p) {
  std::string text;
  if (p.stride_a) text += fmt::format(" stride_a={}", *p.stride_a);
  if (p.stride_b) text += fmt::format(" stride_b={}", *p.stride_b);
  if (p.stride_c) text += fmt::format(" stride_c={}", *p.stride_c);
  if (p.fp32_output) text += " output=fp32";
  if (p.bias != Bias::none) text += " bias=" + name_of(p.bias);
  if (p.activation != Activation::none) text += ' ' + name_of(p.activation);
  return text;
}

}  // namespace

Storage storage_of_a(const Problem& p) { return storage(p.m, p.k, p.lda, p.stride_a, p.trans_a, p.layout); }
Storage storage_of_b(const Problem& p) { return storage(p.k, p.n, p.ldb, p.stride_b, p.trans_b, p.layout); }
Storage storage_of_c(const Problem& p) { return storage(p.m, p.n, p.ldc, p.stride_c, false, p.layout); }

Problem with_tight_defaults(Problem problem) {
  const auto settle = [&](const Storage& storage, std::int64_t& ld, Stride& stride) {
    if (ld == 0 || (storage.lines == 1 && ld < storage.length)) ld = storage.length;
    if (problem.batch == 1 || stride == storage.lines * ld) stride.reset();
  };
  settle(storage_of_a(problem), problem.lda, problem.stride_a);
  settle(storage_of_b(problem), problem.ldb, problem.stride_b);
  settle(storage_of_c(problem), problem.ldc, problem.stride_c);
  if (traits(problem.precision).c == ElementType::float32) problem.fp32_output = false;
  if (!is_complex(problem.precision)) problem.conj_a = problem.conj_b = false;
  return problem;
}

Problem plain_product(Problem problem) {
  problem.bias = Bias::none;
  problem.activation = Activation::none;
  problem.stride_a = problem.stride_b = problem.stride_c = std::nullopt;
  problem.fp32_output = false;
  return problem;
}

Problem as_row_major(const Problem& problem) {
  Problem result = problem;
  if (problem.layout == Layout::col) {
    result.layout = Layout::row;
    std::swap(result.m, result.n);
    std::swap(result.trans_a, result.trans_b);
    std::swap(result.conj_a, result.conj_b);
    std::swap(result.lda, result.ldb);
    std::swap(result.stride_a, result.stride_b);
    if (problem.bias != Bias::none) result.bias = problem.bias == Bias::m ? Bias::n : Bias::m;
  }
  return result;
}

double moved_bytes(const Problem& p) {
  if (!p.is_gemm()) return p.stated_bytes;
  double bytes = 0;
  for (const Operand& operand : operands_of(p)) bytes += operand.used_bytes();
  return bytes;
}

double flops(const Problem& p) {
  if (!p.is_gemm()) return p.stated_flops;
  return (is_complex(p.precision) ? 8 : 2) * static_cast<double>(p.m * p.n) * static_cast<double>(p.k * p.batch);
}

bool is_whole(Factor factor) {
  using Limits = std::numeric_limits<std::int32_t>;
  return factor == std::trunc(factor.re) && factor.re >= Limits::min() && factor.re <= Limits::max();
}

std::string describe(Factor factor) {
  return factor.im == 0 ? fmt::format("{}", factor.re) : fmt::format("{}{:+}i", factor.re, factor.im);
}

std::string problem_id(const Problem& p) {
  if (!p.is_gemm())
    return fingerprint(join({p.family, describe(p.sizes), name_of(p.precision), name_of(p.cache)}, "\n"));
  return fingerprint(fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {}", p.m, p.n, p.k, p.batch,
                                 name_of(p.precision), name_of(p.layout), p.trans_a, p.trans_b, p.lda, p.ldb, p.ldc,
                                 describe(p.alpha), describe(p.beta), name_of(p.cache)) +
                     extensions_of(p) + (p.conj_a ? " conj_a" : "") + (p.conj_b ? " conj_b" : ""));
}

std::string describe(const Problem& p) {
  if (!p.is_gemm()) {
    return std::string(trim(p.family + " " + describe(p.sizes))) +
           (p.precision == Precision::fp32 ? "" : " " + name_of(p.precision)) + (p.cache == Cache::cold ? " cold" : "");
  }
  std::string text = fmt::format("{}x{}x{} {}", p.m, p.n, p.k, name_of(p.precision));
  if (p.trans_a || p.trans_b) text += ' ' + name_of(p.op_a()) + name_of(p.op_b());
  if (p.layout == Layout::col) text += " col";
  if (p.batch != 1) text += fmt::format(" batch={}", p.batch);
  if (p.lda != storage_of_a(p).length) text += fmt::format(" lda={}", p.lda);
  if (p.ldb != storage_of_b(p).length) text += fmt::format(" ldb={}", p.ldb);
  if (p.ldc != storage_of_c(p).length) text += fmt::format(" ldc={}", p.ldc);
  if (p.alpha != 1) text += " alpha=" + describe(p.alpha);
  if (p.beta != 0) text += " beta=" + describe(p.beta);
  text += extensions_of(p);
  if (p.cache == Cache::cold) text += " cold";
  return text;
}

double distance(const Problem& first, const Problem& second) {
  const Problem a = as_row_major(first);
  const Problem b = as_row_major(second);
  // Once a size fills the device, more of it changes little.
  const auto apart = [](std::int64_t x, std::int64_t y) {
    const auto felt = [](std::int64_t size) {
      const double doublings = std::log2(static_cast<double>(size));
      return doublings < 11 ? doublings : 11 + (doublings - 11) / 3;
    };
    return std::abs(felt(x) - felt(y));
  };
  const auto unlike = [](auto x, auto y) { return x == y ? 0.0 : 1.0; };
  const auto aligned = [](const Problem& p) { return (p.lda | p.ldb) % 4 == 0; };
  if (a.family != b.family) return std::numeric_limits<double>::infinity();
  double named = 0;
  for (const auto& [name, size] : a.sizes) {
    if (b.sizes.contains(name))
      named += apart(std::max<std::int64_t>(size, 1), std::max<std::int64_t>(b.sizes.at(name), 1));
  }
  return named + apart(a.m, b.m) + apart(a.n, b.n) + apart(a.k, b.k) / 2 + apart(a.batch, b.batch) +
         (unlike(a.trans_a, b.trans_a) + unlike(a.trans_b, b.trans_b) + unlike(aligned(a), aligned(b))) / 2 +
         unlike(a.precision, b.precision) / 2 + 6 * unlike(element_bytes(a.precision), element_bytes(b.precision));
}

}  // namespace gemmtune
