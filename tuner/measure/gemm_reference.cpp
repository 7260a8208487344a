#include "tuner/measure/gemm_reference.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>

#include "tuner/measure/inputs.h"
#include "tuner/measure/parallel.h"

namespace gemmtune {
namespace {

struct Mismatch {
  std::int64_t line = 0;   ///< Counted through the batch.
  std::int64_t place = 0;  ///< Past the line's length, it is padding.
  double found = 0;
  double expected = 0;
  double tolerance = 0;

  bool operator<(const Mismatch& other) const { return std::tie(line, place) < std::tie(other.line, other.place); }
};

struct Comparison {
  double max_error = 0;
  std::optional<Mismatch> first_mismatch;

  void add(const Mismatch& mismatch) { first_mismatch = std::min(first_mismatch.value_or(mismatch), mismatch); }
};

/// An element may be off by this, and by a share of |alpha AB| + |beta C|.
double absolute_tolerance(const Problem& problem) {
  const ErrorTerms& terms = traits(problem.precision).error;
  const auto k = static_cast<double>(problem.k);
  const double summing = 2.5 * k + 4 + (terms.truncates ? k * std::sqrt(k) / 4 : 0);
  return std::abs(problem.alpha) * (terms.sum_unit * summing + terms.input_unit * (1.5 * std::sqrt(k) + 2)) +
         terms.absolute;
}

class GemmReference : public Reference {
 public:
  explicit GemmReference(const Problem& given) : layout_(given.layout), problem_(as_row_major(given)) {}

  [[nodiscard]] bool has_contents(std::size_t operand) const override { return operand != kC || problem_.beta != 0; }

  void generate(std::size_t operand, std::int64_t first, std::span<std::byte> into) const override {
    gemmtune::generate(problem_, static_cast<GemmOperand>(operand), first, into);
  }

  double compare(std::size_t /*operand*/, const std::function<void(const PieceWork&)>& read) override {
    if (products_.empty()) multiply();
    Comparison all;
    std::mutex mutex;
    read([&](std::int64_t first, std::span<std::byte> piece) {
      const Comparison part = compare_piece(first, piece);
      const std::scoped_lock lock(mutex);
      all.max_error = std::max(all.max_error, part.max_error);
      if (part.first_mismatch) all.add(*part.first_mismatch);
    });
    if (all.first_mismatch) throw CandidateFailure(Status::wrong, explain(*all.first_mismatch));
    const double typical = std::abs(problem_.alpha) * std::sqrt(problem_.k) / 3 + std::abs(problem_.beta) / 2;
    return typical > 0 ? all.max_error / typical : all.max_error;
  }

 private:
  void multiply() {
    for (std::int64_t j = 0; j < problem_.batch * problem_.n; ++j) column_signs_.push_back(is_negated(kB, j) ? -1 : 1);
    const std::int64_t rows = std::min(problem_.batch * problem_.m, kDistinctRows);
    products_.resize(rows * columns_);
    // Each piece has whole rows, so that the order of the sums does not depend on the threads.
    constexpr std::int64_t kRowsInPiece = 16;
    in_parallel(rows, kRowsInPiece, [&](std::int64_t first, std::int64_t last) {
      std::vector<double> a(last - first);
      std::vector<double> b(columns_);
      for (std::int64_t depth = 0; depth < problem_.k; ++depth) {
        for (std::int64_t i = first; i < last; ++i) a[i - first] = uniform(kA, i, depth);
        for (std::int64_t j = 0; j < columns_; ++j) b[j] = uniform(kB, j, depth);
        round_to(operands_[kA].type, a);
        round_to(operands_[kB].type, b);
        for (std::int64_t i = first; i < last; ++i) {
          const double factor = a[i - first];
          double* const sums = &products_[i * columns_];
          for (std::size_t j = 0; j < b.size(); ++j) sums[j] += factor * b[j];
        }
      }
    });
  }

  void compare_run(std::int64_t line, std::int64_t place, std::span<const double> found, Comparison& result) const {
    std::array<double, kRunLength> old;
    for (std::int64_t j = 0; j < std::ssize(found); ++j) old[j] = problem_.beta == 0 ? 0 : uniform(kC, line, place + j);
    if (problem_.beta != 0) round_to(operands_[kC].type, std::span(old).first(found.size()));
    const double* const products = &products_[line % kDistinctRows * columns_];
    const std::int64_t first_column = line / problem_.m * problem_.n + place;
    const double factor = is_negated(kA, line) ? -problem_.alpha : problem_.alpha;
    const double relative = traits(problem_.precision).error.relative;
    std::int64_t original = first_column % kDistinctColumns;
    double largest = result.max_error;
    for (std::int64_t j = 0; j < std::ssize(found); ++j) {
      const double product = factor * column_signs_[first_column + j] * products[original];
      const double scaled = problem_.beta * old[j];
      const double error = std::abs(found[j] - (product + scaled));
      const double allowed = absolute_ + relative * (std::abs(product) + std::abs(scaled));
      if (!(error <= allowed)) result.add({line, place + j, found[j], product + scaled, allowed});
      largest = std::max(largest, error);
      if (++original == kDistinctColumns) original = 0;
    }
    result.max_error = largest;
  }

  [[nodiscard]] Comparison compare_piece(std::int64_t first, std::span<const std::byte> piece) const {
    const Operand& c = operands_[kC];
    const std::int64_t bytes = traits(c.type).bytes;
    Comparison result;
    std::array<double, kRunLength> found{};
    for_each_run(
        first, first + std::ssize(piece) / bytes, c.storage.ld, [&](auto line, auto place, auto count, auto offset) {
          const std::int64_t used = std::clamp<std::int64_t>(c.storage.length - place, 0, count);
          decode(&piece[offset * bytes], c.type, std::span(found).first(used));
          if (used > 0) compare_run(line, place, std::span(found).first(used), result);
          const auto padding = piece.subspan((offset + used) * bytes, (count - used) * bytes);
          const auto damage = std::ranges::find_if(padding, [](std::byte byte) { return byte != std::byte{kPoison}; });
          if (damage != padding.end()) result.add({line, place + used + (damage - padding.begin()) / bytes});
        });
    return result;
  }

  [[nodiscard]] std::string explain(const Mismatch& mismatch) const {
    auto position = std::pair(mismatch.line % problem_.m, mismatch.place);
    if (layout_ == Layout::col) std::swap(position.first, position.second);
    std::string element = fmt::format("C[{}, {}]", position.first, position.second);
    if (problem_.batch > 1) element += fmt::format(" of product {}", mismatch.line / problem_.m);
    if (mismatch.place >= problem_.n) return "wrote into the padding of C, at " + element;
    if (std::isnan(mismatch.found))
      return fmt::format("{} is NaN: unwritten, or made from padding or from the old C at beta = 0", element);
    return fmt::format("{} is {:.9g}, and should be {:.9g} within {:.2g}", element, mismatch.found, mismatch.expected,
                       mismatch.tolerance);
  }

  Layout layout_;
  Problem problem_;
  std::vector<Operand> operands_ = operands_of(problem_);
  double absolute_ = absolute_tolerance(problem_);
  std::int64_t columns_ = std::min(problem_.batch * problem_.n, kDistinctColumns);
  std::vector<double> products_;
  std::vector<double> column_signs_;
};

}  // namespace

std::unique_ptr<Workspace> gemm_workspace(Target& target, const Problem& problem) {
  return std::make_unique<Workspace>(target, problem, operands_of(as_row_major(problem)),
                                     std::make_unique<GemmReference>(problem));
}

}  // namespace gemmtune
