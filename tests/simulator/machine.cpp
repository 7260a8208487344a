#include "tests/simulator/machine.h"

namespace gemmtune::simulator {
namespace {

using State = Thread::State;

/// Every access is of a power of two.
void check_alignment(std::uint64_t address, std::size_t bytes) {
  if ((address & (bytes - 1)) != 0) throw Fault("the address {:#x} is no multiple of {}", address, bytes);
}

void execute(Thread& thread, const Instruction& in) {
  try {
    in.run(thread, in);
  } catch (const Fault& fault) {
    throw Fault("item {} at `{}`: {}", thread.index, in.text, fault.what());
  }
}

void run_thread(Thread& thread) {
  if (thread.state == State::polling) thread.state = State::running;
  while (thread.state == State::running) {
    const Instruction& in = *thread.next++;
    if (in.guard >= 0 && ((thread.registers[in.guard] & 1U) != 0) != in.runs_if) continue;
    if (in.needs_warp) {
      thread.state = State::at_warp;
    } else {
      execute(thread, in);
    }
  }
}

/// Lets the threads go on if all are in this state, or have ended where that may be.
bool release(std::span<Thread> threads, State state) {
  const auto waiting = std::ranges::count(threads, state, &Thread::state);
  const auto ended = state == State::at_barrier ? std::ranges::count(threads, State::done, &Thread::state) : 0;
  if (waiting == 0 || waiting + ended < std::ssize(threads)) return false;
  for (Thread& thread : threads) {
    if (thread.state == state) thread.state = State::running;
  }
  return threads[0].group->has_advanced = true;
}

void run_warp(std::span<Thread> warp) {
  for (;;) {
    std::ranges::for_each(warp, run_thread);
    if (!release(warp, State::at_warp)) return;
    const Instruction& in = warp[0].next[-1];
    if (in.has("aligned") && std::ranges::count(warp, &in + 1, &Thread::next) != kLanes)
      throw Fault("only a part of a warp has come to `{}`", in.text);
    execute(warp[0], in);
  }
}

void run_group(std::span<Thread> threads) {
  constexpr std::size_t kWarpgroupItems = 128;
  Group& group = *threads[0].group;
  for (;;) {
    group.has_advanced = false;
    for (std::size_t first = 0; first < threads.size(); first += kLanes)
      run_warp(threads.subspan(first, std::min<std::size_t>(kLanes, threads.size() - first)));
    for (std::size_t first = 0; first + kWarpgroupItems <= threads.size(); first += kWarpgroupItems)
      release(threads.subspan(first, kWarpgroupItems), State::at_warpgroup);
    release(threads, State::at_barrier);
    const auto live = std::ranges::find_if(threads, [](const Thread& one) { return one.state != State::done; });
    if (live == threads.end()) return;
    if (!group.has_advanced) throw Fault("item {} waits for ever at `{}`", live->index, live->next[-1].text);
  }
}

void start_thread(Thread& thread, const Kernel& kernel, std::size_t group) {
  thread.state = State::running;
  thread.first = thread.next = kernel.instructions.data();
  thread.registers = kernel.first_values;
  thread.private_memory.assign(kernel.private_bytes / 8 + 1, ~std::uint64_t{0});
  thread.copies = thread.bulk_stores = thread.products = {};
  const auto set = [&](const std::string& name, std::uint64_t value) {
    if (const auto found = kernel.register_named.find(name); found != kernel.register_named.end())
      thread.registers[found->second] = value;
  };
  set(kPrivateMemory, reinterpret_cast<std::uint64_t>(thread.private_memory.data()));
  const Launch& launch = thread.group->launch;
  std::size_t item = thread.index;
  for (int i = 0; i < 3; item /= launch.items[i], group /= launch.groups[i], ++i) {
    const std::string axis{"xyz"[i]};
    set("%tid." + axis, item % launch.items[i]);
    set("%ntid." + axis, launch.items[i]);
    set("%ctaid." + axis, group % launch.groups[i]);
    set("%nctaid." + axis, launch.groups[i]);
  }
}

}  // namespace

std::byte* Group::in_shared(std::uint64_t address, std::size_t bytes) {
  address = static_cast<std::uint32_t>(address);
  check_alignment(address, bytes);
  if (address < Kernel::kFirstShared || address + bytes > shared.size())
    throw Fault("{:#x} is outside local memory", address);
  return &shared[address];
}

std::byte* Group::in_global(std::uint64_t address, std::size_t bytes) const {
  check_alignment(address, bytes);
  for (const std::span<std::byte> buffer : launch.buffers) {
    const std::uint64_t offset = address - reinterpret_cast<std::uint64_t>(buffer.data());
    if (offset < buffer.size() && offset + bytes <= buffer.size()) return &buffer[offset];
  }
  throw Fault("{:#x} is outside all buffers", address);
}

void run_kernel(const Kernel& kernel, const Launch& launch) {
  Group group{launch};
  std::vector<Thread> threads(launch.items[0] * launch.items[1] * launch.items[2]);
  for (std::size_t index = launch.groups[0] * launch.groups[1] * launch.groups[2]; index-- > 0;) {
    group.shared.assign(kernel.shared_end, std::byte{0xff});
    for (std::size_t i = 0; i < threads.size(); ++i) {
      threads[i].group = &group;
      threads[i].index = i;
      start_thread(threads[i], kernel, index);
    }
    run_group(threads);
  }
}

}  // namespace gemmtune::simulator
