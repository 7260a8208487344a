#include "tuner/measure/clock_check.h"

#include "tuner/backends/opencl_target.h"
#include "tuner/measure/sampling.h"
#include "tuner/opencl/programs.h"

namespace gemmtune {

std::string check_clock(const Device& device) {
  // A launch must outlast its enqueueing by far, or a time that the driver took on the host would pass too.
  constexpr Seconds kLongEnough{4e-3};
  constexpr int kMostSteps = 1 << 24;
  constexpr int kSamples = 3;
  constexpr const char* kSource = R"(
__kernel void spin(__global float* out, int steps) {
  float x = get_global_id(0);
  for (int i = 0; i < steps; ++i) x = x * 0.5f + 1;
  out[get_global_id(0)] = x;
})";

  OpenClTarget target(device);
  const Queue& queue = target.queue();
  const std::size_t items = 64 * device.compute_units;
  const cl::Buffer out(queue.context, CL_MEM_WRITE_ONLY, items * sizeof(float));
  cl::Kernel kernel(build_source(queue, kSource, ""), "spin");
  kernel.setArg(0, out);
  const auto launch = [&] { queue.commands.enqueueNDRangeKernel(kernel, cl::NullRange, items); };
  const auto by_host = [&](int steps) {
    kernel.setArg(1, steps);
    const Instant start = now();
    launch();
    queue.commands.finish();
    return since(start);
  };
  by_host(0);  // The first launch may compile.
  for (int steps = 64; by_host(steps) < kLongEnough && steps < kMostSteps;) steps *= 4;

  const auto stopwatch = [&](int calls) {
    const Instant start = now();
    const Seconds time = target.time([&] {
      for (int i = 0; i < calls; ++i) launch();
    });
    return Reading{time, since(start)};
  };
  try {
    stopwatch(1);
    Sampler(stopwatch, device).sample_until_sure(std::nullopt, kForever, kSamples);
  } catch (const CandidateFailure& failure) {
    if (failure.status != Status::bad_timing) throw;
    return failure.what();
  }
  return {};
}

}  // namespace gemmtune
