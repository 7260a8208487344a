// The host's calls under `exec`. Most can gain nothing, and this passes those on without loading anything.
#include <pthread.h>

#include <bit>
#include <cerrno>
#include <ctime>
#include <utility>

#include "tuner/preload/background.h"
#include "tuner/preload/host_call.h"
#include "tuner/preload/server.h"

namespace gemmtune {
namespace {

/// A smaller product takes even a slow host only about as long as a device needs to answer.
constexpr double kLeastFlops = 1 << 24;

/// What no device beats: the time to hand a product over, and the rate at which a host's threads copy together.
constexpr double kShortestRoundTrip = 200e-6;
constexpr double kFastestBytesPerSecond = 50e9;

/// Opening a device and building a kernel takes about a second. That is spent only once as much could have been saved.
constexpr std::int64_t kNanosecondsWorthOpening = 1'000'000'000;

enum class Mode : std::uint8_t { unread, automatic, always, never };

constinit std::atomic<Mode> known_mode = Mode::unread;
constinit std::atomic<std::int64_t> savable_nanoseconds = 0;
/// The host's latest time for a flop, by the exponent of a call's flops; 0 if there was no such call.
constinit std::array<std::atomic<double>, 128> latest_seconds_per_flop{};
constinit thread_local HandledCalls::HostCounts* own_counts = nullptr;

Mode mode() {
  if (known_mode == Mode::unread) {
    known_mode = is_set_to("GEMMTUNE_HOST_BLAS", "always")  ? Mode::always
                 : is_set_to("GEMMTUNE_HOST_BLAS", "never") ? Mode::never
                                                            : Mode::automatic;
  }
  return known_mode;
}

[[gnu::constructor]] void count_apart_after_fork() {
  pthread_atfork(nullptr, nullptr, [] { own_counts = nullptr; });
}

void count_host_call(HostHandling handling) {
  if (own_counts == nullptr) {
    HandledCalls* handled = handled_calls();
    if (handled == nullptr) return;
    own_counts = &handled->host_calls[handled->counting_threads++ % handled->host_calls.size()];
  }
  ++own_counts->calls[static_cast<std::size_t>(handling)];
}

double seconds_now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double least_device_seconds(const HostProducts& products) {
  const CallShape& s = products.shape;
  const auto elements = static_cast<double>(s.m * s.k) + static_cast<double>(s.m * s.n) +
                        (products.part == Part::all ? static_cast<double>(s.k * s.n) : 0);
  return static_cast<double>(s.batch) * (kShortestRoundTrip + elements * sizeof(float) / kFastestBytesPerSecond);
}

std::atomic<double>& latest_rate_for(const HostProducts& products) {
  return latest_seconds_per_flop[static_cast<std::size_t>(std::bit_cast<std::uint64_t>(products.flops()) >> 52U) % 128];
}

/// The flops of a single product if it were complex. The low half of each size serves for either width of integers.
double most_flops(const HostRoutine& routine, const Arguments& arguments) {
  const auto size = [&](Parameter parameter) -> double {
    const Word word = arguments.words[routine.place(parameter)];
    return routine.naming.is_fortran ? *std::bit_cast<const std::uint32_t*>(word) : static_cast<std::uint32_t>(word);
  };
  return 8 * size(routine.has(Parameter::m) ? Parameter::m : Parameter::n) * size(Parameter::n) * size(Parameter::k);
}

/// Why the products stay on the host whatever the device is; nothing if a device may take them.
std::optional<HostHandling> why_stays(const HostProducts& products) {
  const CallShape& shape = products.shape;
  if (mode() == Mode::never) return HostHandling::switched_off;
  if (shape.callee == Callee::gemv) return HostHandling::matrix_vector;
  if (products.alpha == 0) return HostHandling::nothing_to_multiply;
  if (shape.callee == Callee::gemm_batch) {
    // MKL documents shorter strides as errors.
    const std::array<std::int64_t, 3> packed = packed_strides(shape);
    if (shape.stride_a < packed[0] || shape.stride_b < packed[1] || shape.stride_c < packed[2])
      return HostHandling::nothing_to_multiply;
  }
  if (mode() != Mode::always && products.flops() < kLeastFlops * static_cast<double>(shape.batch))
    return HostHandling::too_small;
  return why_no_background();
}

HostOutcome offer(const HostCall& call, const HostProducts& products) {
  const bool is_forced = mode() == Mode::always;
  const double expected = latest_rate_for(products) * products.flops();
  if (!is_forced) {
    if (expected > 0 && expected < least_device_seconds(products)) return {HostHandling::too_small};
    if (savable_nanoseconds < kNanosecondsWorthOpening) return {HostHandling::too_early};
  }
  const HostGemm gemm = call.gemm();
  if (gemm.multiply == nullptr) {
    note_failure("the host's BLAS has no GEMM, which would have to finish a call that the device fails");
    return {HostHandling::failed};
  }
  const int error = errno;
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  start_background(products, expected, is_forced);
  Offload* offload = is_forced ? awaited_offload() : loaded_offload();
  const HostOutcome outcome = offload != nullptr ? offload->serve(products, gemm)
                                                 : HostOutcome{why_no_background().value_or(HostHandling::not_ready)};
  pthread_setcancelstate(cancellation, nullptr);
  errno = error;
  if (outcome.handling == HostHandling::no_device) note_no_device();
  return outcome;
}

void run_timed_on_host(const HostCall& call, const HostProducts& products, bool was_offered) {
  const double start = seconds_now();
  call.pass_on();
  const double seconds = seconds_now() - start;
  latest_rate_for(products).store(seconds / products.flops(), std::memory_order_relaxed);
  const double savable = seconds - least_device_seconds(products);
  if (Offload* offload = loaded_offload(); offload != nullptr && was_offered)
    offload->note_host_time(products, seconds);
  if (savable > 0) savable_nanoseconds += static_cast<std::int64_t>(1e9 * savable);
}

void take_group(const HostCall& call) {
  const HostProducts& products = call.products();
  if (const std::optional<HostHandling> reason = why_stays(products)) {
    count_host_call(*reason);
    return call.pass_on();
  }
  const HostOutcome outcome = offer(call, products);
  count_host_call(outcome.handling);
  if (!outcome.is_done) return run_timed_on_host(call, products, outcome.handling != HostHandling::too_small);
  if (HandledCalls* handled = handled_calls())
    handled->saved_nanoseconds += static_cast<std::int64_t>(1e9 * outcome.seconds_saved);
  if (gemmtune_private_record != nullptr) gemmtune_private_record(&products.shape, products.alpha, products.beta);
}

}  // namespace

void take(const HostCall& call) {
  std::optional<HostHandling> reason;
  bool is_any_offered = false;
  call.for_each_group([&](const HostCall& group) {
    reason = why_stays(group.products());
    is_any_offered = is_any_offered || !reason;
  });
  if (is_any_offered) return call.for_each_group(take_group);
  count_host_call(*reason);
  call.pass_on();
}

bool pass_on_at_a_glance(const HostRoutine& routine, void* original, const Arguments& arguments) {
  if (routine.naming.is_mkls || routine.has(Parameter::batch) || mode() != Mode::automatic) return false;
  const bool is_gemv = routine.callee == Callee::gemv;
  if (!is_gemv && most_flops(routine, arguments) >= kLeastFlops) return false;
  // This is not is_intercepting, because a longjmp for a bad argument leaves it set. That only loses one count.
  constinit static thread_local bool is_within_another = false;
  if (!std::exchange(is_within_another, true))
    count_host_call(is_gemv ? HostHandling::matrix_vector : HostHandling::too_small);
  call_with(original, arguments);
  is_within_another = false;
  return true;
}

void note_idle_call() { count_host_call(HostHandling::nothing_to_multiply); }

}  // namespace gemmtune
