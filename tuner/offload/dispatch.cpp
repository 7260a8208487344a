#include "tuner/offload/dispatch.h"

#include <cmath>
#include <utility>

namespace gemmtune {
namespace {

/// The share of the products' time that may go into trying the side that seems slower.
constexpr double kShareForTrials = 0.01;

/// In a near tie the host keeps the product, and with it the matrices in its caches.
constexpr double kLeastGain = 1.1;

int half_doublings(std::int64_t size) { return static_cast<int>(std::lround(2 * std::log2(size))); }

}  // namespace

Dispatch::Work::Work(const HostProduct& product, double flops)
    : precision(product.gemm.precision),
      kind(precision, product.part != Part::all, half_doublings(product.gemm.m), half_doublings(product.gemm.n),
           half_doublings(product.gemm.k)),
      flops(flops) {}

void Dispatch::Estimate::add(double sample) { before_ = std::exchange(last_, sample); }

std::optional<Seconds> Dispatch::host_time(const Work& work) const {
  if (const auto rate = host_rates_.find(work.kind); rate != host_rates_.end())
    return Seconds(rate->second.value() * work.flops);
  // A new kind gets the host's best rate, so in doubt it runs there and is measured.
  const auto best = best_host_rates_.find(work.precision);
  return best != best_host_rates_.end() ? std::optional(Seconds(best->second * work.flops)) : std::nullopt;
}

double Dispatch::correction(const Work& work) const {
  if (const auto own = corrections_.find(work.kind); own != corrections_.end()) return own->second.value();
  const auto latest = latest_corrections_.find(work.precision);
  return latest != latest_corrections_.end() ? latest->second.value() : 1;
}

Seconds Dispatch::device_time(const Work& work, Seconds modelled) const { return correction(work) * modelled; }

Side Dispatch::choose(Seconds host, Seconds device, Seconds preparation) {
  const bool is_device_faster = kLeastGain * device < host;
  // A trial is never taken to be free, or a tie would be tried at every call.
  const Seconds loss =
      std::max(abs(host - device), (kLeastGain - 1) * host) + (is_device_faster ? Seconds::zero() : preparation);
  // A trial of the host wakes its threads, so it must leave enough for the way back.
  const Seconds needed = is_device_faster    ? loss + kTrialOfDevice
                         : is_trying_device_ ? loss
                                             : std::max(loss, kTrialOfDevice);
  const bool is_trial = needed <= allowance_;
  if (is_trial) allowance_ -= loss;
  is_trying_device_ = is_trial && !is_device_faster;
  return is_device_faster != is_trial ? Side::device : Side::host;
}

void Dispatch::note_host_time(const Work& work, Seconds time) {
  const double rate = time.count() / work.flops;
  host_rates_.try_emplace(work.kind, rate).first->second.add(rate);
  double& best = best_host_rates_.try_emplace(work.precision, rate).first->second;
  best = std::min(best, rate);
  allowance_ += kShareForTrials * time;
}

void Dispatch::note_device_time(const Work& work, Seconds modelled, Seconds time) {
  corrections_.try_emplace(work.kind, correction(work)).first->second.add(time / modelled);
  latest_corrections_.try_emplace(work.precision, 1).first->second.add(time / modelled);
  allowance_ += kShareForTrials * time;
}

}  // namespace gemmtune
