// One work-group at a time, with each warp running as far ahead of the others as it can. Whatever a card does in the
// background happens at the least convenient time, so that a missing wait gives a wrong result.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <functional>
#include <span>
#include <utility>

#include "tests/simulator/ptx.h"

namespace gemmtune::simulator {

constexpr int kLanes = 32;

/// Work that is started, committed in groups, and done only when it is waited for.
class Background {
 public:
  void start(std::function<void()> work) { open_.push_back(std::move(work)); }
  void commit() { groups_.push_back(std::exchange(open_, {})); }
  void finish_all_but(std::size_t newest) {
    for (; groups_.size() > newest; groups_.pop_front()) {
      for (const auto& work : groups_.front()) work();
    }
  }

 private:
  std::vector<std::function<void()>> open_;
  std::deque<std::vector<std::function<void()>>> groups_;
};

struct Launch {
  std::array<std::size_t, 3> groups{1, 1, 1};
  std::array<std::size_t, 3> items{1, 1, 1};
  std::vector<std::byte> parameters;
  std::vector<std::span<std::byte>> buffers;
};

struct Group {
  const Launch& launch;
  std::vector<std::byte> shared;
  bool has_advanced = false;  ///< Something has happened that a waiting thread could notice.

  /// Both fault on an address that is out of bounds, or no multiple of `bytes`.
  std::byte* in_shared(std::uint64_t address, std::size_t bytes);
  [[nodiscard]] std::byte* in_global(std::uint64_t address, std::size_t bytes) const;
};

struct Thread {
  enum class State { running, polling, at_warp, at_warpgroup, at_barrier, done };

  Group* group = nullptr;
  std::size_t index = 0;
  State state = State::running;
  const Instruction* next = nullptr;
  const Instruction* first = nullptr;
  std::vector<std::uint64_t> registers;
  std::vector<std::uint64_t> private_memory;
  Background copies, bulk_stores, products;

  std::uint64_t& at(const Instruction& in, std::size_t operand, std::size_t element = 0) {
    return registers[in.operands[operand].registers[element]];
  }
  /// The operand as a number of the instruction's type.
  std::int64_t integer(const Instruction& in, std::size_t operand) { return extended(at(in, operand), in.type); }
  std::uint32_t word(const Instruction& in, std::size_t operand, std::size_t element = 0) {
    return static_cast<std::uint32_t>(at(in, operand, element));
  }
  std::uint64_t address(const Instruction& in, std::size_t operand) {
    return at(in, operand) + in.operands[operand].offset;
  }

  static std::int64_t extended(std::uint64_t bits, Type type) {
    const int rest = 64 - type.bits;
    return type.kind == 's' ? static_cast<std::int64_t>(bits << rest) >> rest
                            : static_cast<std::int64_t>(bits << rest >> rest);
  }
};

/// A tile's 16-byte chunks are shuffled by address, within lines of `line_bytes`.
constexpr std::uint64_t swizzled(std::uint64_t address, std::uint64_t line_bytes) {
  return address ^ (address >> 3U & (line_bytes - 16));
}

/// Each gives null for an instruction that is not its own. A warp's handler gets the first of its threads.
Handler scalar_handler(const Instruction& in);
Handler copy_handler(const Instruction& in);
Handler warp_handler(const Instruction& in);

void run_kernel(const Kernel& kernel, const Launch& launch);

}  // namespace gemmtune::simulator
