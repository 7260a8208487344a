// The instructions that a warp runs together: shuffles, votes, moves of matrices, mma and wgmma. The layouts are the
// PTX ISA's.

#include <cmath>
#include <optional>

#include "tests/simulator/floats.h"
#include "tests/simulator/machine.h"

namespace gemmtune::simulator {
namespace {

using Warp = std::span<Thread, kLanes>;

Warp warp_of(Thread& first) { return Warp(&first, kLanes); }

/// The compiler may give the lanes different copies of one shuffle.
void shuffle(Thread& first, const Instruction& /*in*/) {
  const Warp warp = warp_of(first);
  std::array<std::uint64_t, kLanes> values{};
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = warp[lane].at(warp[lane].next[-1], 1);
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const Instruction& own = warp[lane].next[-1];
    warp[lane].at(own, 0) = values[(warp[lane].word(own, 2) ^ (own.words[2] == "bfly" ? lane : 0)) % kLanes];
  }
}

void vote(Thread& first, const Instruction& /*in*/) {
  const Warp warp = warp_of(first);
  const bool any = std::ranges::any_of(warp, [](Thread& lane) { return (lane.at(lane.next[-1], 1) & 1U) != 0; });
  for (Thread& lane : warp) lane.at(lane.next[-1], 0) = any ? 1 : 0;
}

void load_matrices(Thread& first, const Instruction& in) {
  const Warp warp = warp_of(first);
  std::array<std::array<std::uint16_t, 8>, kLanes> rows{};
  for (int lane = 0; lane < kLanes; ++lane)
    std::memcpy(rows[lane].data(), first.group->in_shared(warp[lane].address(in, 1), 16), 16);
  const bool transposes = in.has("trans");
  for (std::size_t matrix = 0; matrix < in.operands[0].registers.size(); ++matrix) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const auto element = [&](std::size_t i) -> std::uint32_t {
        const std::size_t along = lane % 4 * 2 + i;
        return transposes ? rows[8 * matrix + along][lane / 4] : rows[8 * matrix + lane / 4][along];
      };
      warp[lane].at(in, 0, matrix) = element(0) | element(1) << 16U;
    }
  }
}

using Square = std::array<std::array<std::uint16_t, 8>, 8>;

/// The 8 x 8 matrix of which each lane has two elements in this register of the operand 1.
Square square_in(Warp warp, const Instruction& in, std::size_t element, bool transposes) {
  Square square{};
  for (std::size_t i = 0; i < 64; ++i)
    (transposes ? square[i % 8][i / 8] : square[i / 8][i % 8]) = warp[i / 2].word(in, 1, element) >> i % 2 * 16;
  return square;
}

void transpose_matrix(Thread& first, const Instruction& in) {
  const Warp warp = warp_of(first);
  const auto words = std::bit_cast<std::array<std::uint32_t, kLanes>>(square_in(warp, in, 0, true));
  for (int lane = 0; lane < kLanes; ++lane) warp[lane].at(in, 0) = words[lane];
}

void store_matrices(Thread& first, const Instruction& in) {
  const Warp warp = warp_of(first);
  for (std::size_t matrix = 0; matrix < in.operands[1].registers.size(); ++matrix) {
    const Square square = square_in(warp, in, matrix, in.has("trans"));
    for (std::size_t row = 0; row < 8; ++row)
      std::memcpy(first.group->in_shared(warp[8 * matrix + row].address(in, 0), 16), square[row].data(), 16);
  }
}

struct Format {
  const char* name;
  unsigned bits;
  double (*decode)(std::uint64_t);
};

double from_e4m3(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 3U & 15U);
  const double magnitude = std::ldexp((bits & 7U) + (exponent > 0 ? 8 : 0), std::max(exponent, 1) - 10);
  return (bits & 0x7fU) == 0x7f ? NAN : (bits & 0x80U) != 0 ? -magnitude : magnitude;
}

constexpr std::array<Format, 6> kFormats{{
    {"f16", 16, [](std::uint64_t bits) -> double { return from_f16(bits); }},
    {"bf16", 16, [](std::uint64_t bits) -> double { return from_bf16(bits); }},
    {"tf32", 32, [](std::uint64_t bits) -> double { return from_f32(bits & 0xffffe000); }},
    {"f64", 64, [](std::uint64_t bits) { return std::bit_cast<double>(bits); }},
    {"s8", 8, [](std::uint64_t bits) -> double { return static_cast<std::int8_t>(bits); }},
    {"e4m3", 8, from_e4m3},
}};

/// A warp's part of one product: up to 16 rows.
class Product {
 public:
  Product(Thread& first, const Instruction& in)
      : warp_(warp_of(first)),
        in_(in),
        format_(*std::ranges::find_if(kFormats, [&](const Format& format) { return in.has(format.name); })) {
    const std::string& shape = in.words[in.words[0] == "mma" ? 3 : 4];
    const auto size = [&](char letter) { return std::stol(shape.substr(shape.find(letter) + 1)); };
    a_.resize(std::min(size('m'), 16L), size('k'));
    b_.resize(size('n'), size('k'));
  }

  void read_registers(bool is_a) {
    const unsigned packed = std::max(32 / format_.bits, 1U);
    fill(is_a, [&](unsigned line, unsigned step) {
      const unsigned half = step / (4 * packed);
      Thread& lane = warp_[line % 8 * 4 + step / packed % 4];
      return (is_a ? lane.at(in_, 1, line / 8 + 2 * half) : lane.at(in_, 2, half)) >> step % packed * format_.bits;
    });
  }

  void read_tile(bool is_a, std::uint64_t descriptor, bool across_k) {
    const auto field = [&](unsigned first) { return (descriptor >> first & 0x3fffU) * 16; };
    const std::uint64_t line_bytes = 256U >> (descriptor >> 62U);
    const std::size_t bytes = format_.bits / 8;
    const std::size_t first_line = is_a ? warp_[0].index / kLanes % 4 * 16 : 0;
    fill(is_a, [&](std::size_t line, std::size_t step) {
      line += first_line;
      const std::uint64_t offset = across_k ? line * bytes / line_bytes * field(16) + line * bytes % line_bytes +
                                                  step / 8 * field(32) + step % 8 * line_bytes
                                            : line / 8 * field(32) + line % 8 * line_bytes + step * bytes;
      std::uint64_t bits = 0;
      std::memcpy(&bits, warp_[0].group->in_shared(swizzled(field(0) + offset, line_bytes), bytes), bytes);
      return bits;
    });
  }

  /// Adds it to the operand `addend`, if there is one.
  void store(std::optional<std::size_t> addend) {
    const Eigen::MatrixXd sums = a_ * b_.transpose();
    for (Eigen::Index row = 0; row < sums.rows(); ++row) {
      for (Eigen::Index j = 0; j < sums.cols(); ++j) {
        Thread& lane = warp_[row % 8 * 4 + j % 8 / 2];
        const std::size_t place = j / 8 * 4 + row / 8 * 2 + j % 2;
        lane.at(in_, 0, place) = added(addend ? lane.at(in_, *addend, place) : 0, sums(row, j));
      }
    }
  }

 private:
  template <typename BitsAt>
  void fill(bool is_a, const BitsAt& bits_at) {
    Eigen::MatrixXd& tile = is_a ? a_ : b_;
    for (Eigen::Index step = 0; step < tile.cols(); ++step) {
      for (Eigen::Index line = 0; line < tile.rows(); ++line) tile(line, step) = format_.decode(bits_at(line, step));
    }
  }

  /// A tensor core truncates an fp32 sum. It also cuts each term, which this leaves out.
  [[nodiscard]] std::uint64_t added(std::uint64_t old, double sum) const {
    if (in_.first_type.kind == 's') return old + static_cast<std::int64_t>(sum);
    if (format_.bits == 64) return std::bit_cast<std::uint64_t>(std::bit_cast<double>(old) + sum);
    sum += from_f32(old);
    const auto nearest = static_cast<float>(sum);
    return to_f32(nearest) - (std::isfinite(nearest) && std::abs(nearest) > std::abs(sum) ? 1 : 0);
  }

  Warp warp_;
  const Instruction& in_;
  Format format_;
  Eigen::MatrixXd a_, b_;  ///< Both have K along their rows.
};

void multiply_registers(Thread& first, const Instruction& in) {
  Product product(first, in);
  product.read_registers(true);
  product.read_registers(false);
  product.store(3);
}

/// The tiles are read only when the product is waited for.
void start_product(Thread& first, const Instruction& in) {
  Product product(first, in);
  const bool a_in_registers = in.operands[1].registers.size() > 1;
  if (a_in_registers) product.read_registers(true);
  const auto across_k = [&](std::size_t operand) { return in.operands.size() == 8 && first.word(in, operand) != 0; };
  first.products.start([product, a_in_registers, a = first.at(in, 1), b = first.at(in, 2), a_across = across_k(6),
                        b_across = across_k(7), adds = (first.at(in, 3) & 1U) != 0]() mutable {
    if (!a_in_registers) product.read_tile(true, a, a_across);
    product.read_tile(false, b, b_across);
    product.store(adds ? std::optional<std::size_t>(0) : std::nullopt);
  });
}

}  // namespace

Handler warp_handler(const Instruction& in) {
  const std::string& name = in.words[0];
  if (name == "shfl") return shuffle;
  if (name == "vote" && in.has("any")) return vote;
  if (name == "ldmatrix") return load_matrices;
  if (name == "stmatrix") return store_matrices;
  if (name == "movmatrix") return transpose_matrix;
  if (name == "mma") return multiply_registers;
  if (name == "bar" && !in.has("warp")) return nullptr;
  if (name == "bar" || (name == "wgmma" && in.has("fence"))) return [](Thread& /*t*/, const Instruction& /*in*/) {};
  if (name != "wgmma") return nullptr;
  if (in.has("commit_group")) return [](Thread& t, const Instruction& /*in*/) { t.products.commit(); };
  if (in.has("wait_group")) return [](Thread& t, const Instruction& in) { t.products.finish_all_but(t.word(in, 0)); };
  return start_product;
}

}  // namespace gemmtune::simulator
