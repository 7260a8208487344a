// The instructions that a thread runs by itself, and at once.

#include <cmath>

#include "tests/simulator/floats.h"
#include "tests/simulator/machine.h"

namespace gemmtune::simulator {
namespace {

using Bits = std::uint64_t;
using Handlers = std::map<std::string, Handler, std::less<>>;

Handler find_handler(const Handlers& handlers, std::string_view name) {
  const auto found = handlers.find(name);
  return found == handlers.end() ? nullptr : found->second;
}

/// A double holds every float, and rounding its sum, product or quotient again gives the float's.
double real(Thread& thread, const Instruction& in, std::size_t operand) {
  const Bits bits = thread.at(in, operand);
  if (in.type.bits == 16) return from_f16(bits);
  return in.type.bits == 32 ? from_f32(bits) : std::bit_cast<double>(bits);
}

Bits real_bits(double value, Type type) {
  return type.bits == 32 ? to_f32(static_cast<float>(value)) : std::bit_cast<Bits>(value);
}

Bits permuted(Bits bytes, Bits choices) {
  Bits result = 0;
  for (unsigned i = 0; i < 4; ++i) result |= (bytes >> 8 * (choices >> 4 * i & 7U) & 0xffU) << 8 * i;
  return result;
}

Bits looked_up(Bits a, Bits b, Bits c, Bits table) {
  Bits result = 0;
  for (unsigned i = 0; i < 8; ++i) {
    if ((table >> i & 1U) != 0) result |= (i / 4 != 0 ? a : ~a) & (i / 2 % 2 != 0 ? b : ~b) & (i % 2 != 0 ? c : ~c);
  }
  return result;
}

Bits bf16_multiply_add(Bits a, Bits b, Bits c) { return to_bf16(std::fma(from_bf16(a), from_bf16(b), from_bf16(c))); }

// X(n) is source n in a type that holds any value of the instruction's type, and R(n) is the same for a real number.
#define GIVES(value) [](Thread& t, const Instruction& in) { t.at(in, 0) = static_cast<Bits>(value); }
#define GIVES_REAL(value) GIVES(real_bits(value, in.type))
#define X(n) (in.type.kind == 's' ? __int128_t{t.integer(in, n)} : __int128_t{static_cast<Bits>(t.integer(in, n))})
#define B(n) static_cast<Bits>(t.integer(in, n))
#define R(n) real(t, in, n)

Handler integer_handler(const Instruction& in) {
  static const Handlers kHandlers{
      {"add", GIVES(B(1) + B(2))},
      {"sub", GIVES(B(1) - B(2))},
      {"mul", GIVES(B(1) * B(2))},
      {"mad", GIVES(B(1) * B(2) + t.at(in, 3))},
      {"div", GIVES(X(2) == 0 ? -1 : X(1) / X(2))},
      {"rem", GIVES(X(2) == 0 ? -1 : X(1) % X(2))},
      {"neg", GIVES(-B(1))},
      {"abs", GIVES(std::max(X(1), -X(1)))},
      {"min", GIVES(std::min(X(1), X(2)))},
      {"max", GIVES(std::max(X(1), X(2)))},
      {"and", GIVES(B(1) & B(2))},
      {"or", GIVES(B(1) | B(2))},
      {"xor", GIVES(B(1) ^ B(2))},
      {"not", GIVES(~B(1))},
      {"shl", GIVES(t.word(in, 2) < 64 ? B(1) << t.word(in, 2) : 0)},
      {"shr", GIVES(X(1) >> std::min(t.word(in, 2), 64U))},
      {"bfe", GIVES(Thread::extended(B(1) >> B(2), {in.type.kind, static_cast<int>(B(3))}))},
      {"popc", GIVES(std::popcount(B(1)))},
      {"clz", GIVES(std::countl_zero(B(1)) - (64 - in.type.bits))},
      {"prmt", GIVES(permuted(B(1) | B(2) << 32U, B(3)))},
      {"lop3", GIVES(looked_up(B(1), B(2), B(3), B(4)))},
  };
  if (in.words[0] == "mul" && in.has("hi")) return GIVES(static_cast<__uint128_t>(X(1)) * X(2) >> in.type.bits);
  return find_handler(kHandlers, in.words[0]);
}

Handler real_handler(const Instruction& in) {
  static const Handlers kHandlers{
      {"add", GIVES_REAL(R(1) + R(2))},
      {"sub", GIVES_REAL(R(1) - R(2))},
      {"mul", GIVES_REAL(R(1) * R(2))},
      {"div", GIVES_REAL(R(1) / R(2))},
      {"fma", GIVES_REAL(in.type.bits == 32 ? std::fmaf(R(1), R(2), R(3)) : std::fma(R(1), R(2), R(3)))},
      {"rcp", GIVES_REAL(1 / R(1))},
      {"sqrt", GIVES_REAL(std::sqrt(R(1)))},
      {"tanh", GIVES_REAL(std::tanh(R(1)))},
      {"neg", GIVES_REAL(-R(1))},
      {"abs", GIVES_REAL(std::abs(R(1)))},
      {"min", GIVES_REAL(std::fmin(R(1), R(2)))},
      {"max", GIVES_REAL(std::fmax(R(1), R(2)))},
  };
  if (in.has("NaN")) {
    return GIVES_REAL(std::isunordered(R(1), R(2)) ? NAN : in.has("max") ? std::max(R(1), R(2)) : std::min(R(1), R(2)));
  }
  return find_handler(kHandlers, in.words[0]);
}

Handler comparison_handler(const Instruction& in) {
  static const Handlers kIntegers{{"eq", GIVES(X(1) == X(2))}, {"ne", GIVES(X(1) != X(2))},
                                  {"lt", GIVES(X(1) < X(2))},  {"le", GIVES(X(1) <= X(2))},
                                  {"gt", GIVES(X(1) > X(2))},  {"ge", GIVES(X(1) >= X(2))}};
  static const Handlers kReals{{"eq", GIVES(R(1) == R(2))},
                               {"ne", GIVES(std::islessgreater(R(1), R(2)))},
                               {"lt", GIVES(R(1) < R(2))},
                               {"le", GIVES(R(1) <= R(2))},
                               {"gt", GIVES(R(1) > R(2))},
                               {"ge", GIVES(R(1) >= R(2))},
                               {"equ", GIVES(!std::islessgreater(R(1), R(2)))},
                               {"neu", GIVES(R(1) != R(2))},
                               {"ltu", GIVES(!(R(1) >= R(2)))},
                               {"leu", GIVES(!(R(1) > R(2)))},
                               {"gtu", GIVES(!(R(1) <= R(2)))},
                               {"geu", GIVES(!(R(1) < R(2)))},
                               {"nan", GIVES(std::isunordered(R(1), R(2)))},
                               {"num", GIVES(!std::isunordered(R(1), R(2)))}};
  return find_handler(in.type.kind == 'f' ? kReals : kIntegers, in.words[1]);
}

double whole(double value, const Instruction& in) {
  if (in.has("rzi")) return std::trunc(value);
  if (in.has("rmi")) return std::floor(value);
  if (in.has("rpi")) return std::ceil(value);
  return in.has("rni") ? std::nearbyint(value) : value;
}

Bits saturated(double value, Type type) {
  const double end = std::ldexp(1, type.bits - (type.kind == 's' ? 1 : 0));
  if (std::isnan(value)) return 0;
  return static_cast<Bits>(static_cast<__int128_t>(std::clamp(value, type.kind == 's' ? -end : 0, end - 1)));
}

Handler conversion_handler(const Instruction& in) {
  if (in.has("f16x2")) return GIVES(to_f16(R(1)) << 16U | to_f16(R(2)));
  if (in.has("bf16x2")) return GIVES(to_bf16(R(1)) << 16U | to_bf16(R(2)));
  if (in.has("bf16")) return GIVES(to_bf16(R(1)));
  if (in.has("tf32")) return GIVES((t.word(in, 1) + 0x1000) & 0xffffe000);
  if (in.type.kind != 'f') {
    if (in.first_type.kind == 'f') return GIVES(real_bits(static_cast<double>(X(1)), in.first_type));
    return GIVES(B(1));
  }
  if (in.first_type.kind != 'f') return GIVES(saturated(whole(R(1), in), in.first_type));
  if (in.first_type.bits == 16) return GIVES(to_f16(R(1)));
  return GIVES(real_bits(whole(R(1), in), in.first_type));
}

/// A vector on either side has the parts of the other side's bits.
void move_parts(Thread& t, const Instruction& in) {
  const std::size_t sources = in.operands[1].registers.size();
  const std::size_t results = in.operands[0].registers.size();
  const int width = in.type.bits / static_cast<int>(sources * results);
  Bits bits = 0;
  for (std::size_t i = 0; i < sources; ++i)
    bits |= static_cast<Bits>(Thread::extended(t.at(in, 1, i), {'b', in.type.bits / static_cast<int>(sources)}))
            << i * width;
  for (std::size_t i = 0; i < results; ++i) t.at(in, 0, i) = bits >> i * width;
}

enum class Space { parameter, shared, global, unchecked };

template <Space space>
std::byte* place_of(Thread& t, Bits address, std::size_t bytes) {
  if (space == Space::shared) return t.group->in_shared(address, bytes);
  if (space == Space::global) return t.group->in_global(address, bytes);
  return std::bit_cast<std::byte*>(
      space == Space::parameter ? std::bit_cast<Bits>(t.group->launch.parameters.data()) + address : address);
}

template <Space space>
void load(Thread& t, const Instruction& in) {
  const std::size_t count = in.operands[0].registers.size();
  const std::size_t bytes = in.type.bits / 8;
  const std::byte* from = place_of<space>(t, t.address(in, 1), count * bytes);
  for (std::size_t i = 0; i < count; ++i) {
    Bits bits = 0;
    std::memcpy(&bits, from + i * bytes, bytes);
    t.at(in, 0, i) = Thread::extended(bits, in.type);
  }
}

template <Space space>
void store(Thread& t, const Instruction& in) {
  const std::size_t count = in.operands[1].registers.size();
  const std::size_t bytes = in.type.bits / 8;
  std::byte* to = place_of<space>(t, t.address(in, 0), count * bytes);
  for (std::size_t i = 0; i < count; ++i) std::memcpy(to + i * bytes, &t.at(in, 1, i), bytes);
}

template <Space space>
void atomic(Thread& t, const Instruction& in) {
  auto* word = reinterpret_cast<std::uint32_t*>(place_of<space>(t, t.address(in, 1), 4));
  const std::int64_t old = Thread::extended(*word, in.type);
  if (!in.has("add") && !in.has("max")) throw Fault("unknown atomic operation");
  *word = in.has("add") ? old + t.integer(in, 2) : std::max(old, t.integer(in, 2));
  t.at(in, 0) = old;
}

template <Space space>
Handler access_handler(const std::string& name) {
  return name == "ld" ? load<space> : name == "st" ? store<space> : atomic<space>;
}

}  // namespace

Handler scalar_handler(const Instruction& in) {
  const std::string& name = in.words[0];
  if (name == "bra") return [](Thread& t, const Instruction& in) { t.next = t.first + in.target; };
  if (name == "ret") return [](Thread& t, const Instruction& /*in*/) { t.state = Thread::State::done; };
  if (name == "bar" && in.operands.size() == 2)
    return [](Thread& t, const Instruction& /*in*/) { t.state = Thread::State::at_warpgroup; };
  if (name == "bar" && !in.has("warp"))
    return [](Thread& t, const Instruction& /*in*/) { t.state = Thread::State::at_barrier; };
  if (name == "fence" || name == "setmaxnreg") return [](Thread& /*t*/, const Instruction& /*in*/) {};
  if (name == "mov" && in.operands[0].registers.size() * in.operands[1].registers.size() > 1) return move_parts;
  if (name == "mov" || name == "cvta") return GIVES(t.at(in, 1));
  if (name == "selp") return GIVES(t.at(in, (t.at(in, 3) & 1U) != 0 ? 1 : 2));
  if (name == "setp") return comparison_handler(in);
  if (name == "cvt") return conversion_handler(in);
  if (name == "ld" || name == "st" || name == "atom") {
    return in.has("param")    ? access_handler<Space::parameter>(name)
           : in.has("shared") ? access_handler<Space::shared>(name)
           : in.has("global") ? access_handler<Space::global>(name)
                              : access_handler<Space::unchecked>(name);
  }
  if (name == "fma" && in.has("bf16x2")) {
    return GIVES(bf16_multiply_add(t.at(in, 1), t.at(in, 2), t.at(in, 3)) |
                 bf16_multiply_add(t.at(in, 1) >> 16U, t.at(in, 2) >> 16U, t.at(in, 3) >> 16U) << 16U);
  }
  return in.type.kind == 'f' ? real_handler(in) : integer_handler(in);
}

}  // namespace gemmtune::simulator
