#pragma once

#include <map>
#include <optional>

#include "tuner/core/precision.h"
#include "tuner/offload/host_product.h"
#include "tuner/support/time.h"

namespace gemmtune {

enum class Side { host, device };

/// Decides where a product finishes sooner, from the times that this process has seen. It reads no clock.
class Dispatch {
 public:
  /// Products that are taken to run at one rate, and how much one call has to do.
  struct Work {
    Work(const HostProduct& product, double flops);

    Precision precision;
    /// The precision, whether C is a triangle, and each size to within half a doubling.
    std::tuple<Precision, bool, int, int, int> kind;
    double flops;
  };

  /// Nothing until the host has run a product of that precision.
  [[nodiscard]] std::optional<Seconds> host_time(const Work& work) const;
  /// The time by the model of the device, corrected by what such products have really taken.
  [[nodiscard]] Seconds device_time(const Work& work, Seconds modelled) const;

  /// The faster side. Now and then it is the other, whose estimate could otherwise stay wrong for ever. `preparation`
  /// is what the device would still need before it could run the product.
  Side choose(Seconds host, Seconds device, Seconds preparation);

  void note_host_time(const Work& work, Seconds time);
  void note_device_time(const Work& work, Seconds modelled, Seconds time);

 private:
  /// The lesser of the last two samples, since a first call or a busy moment is only ever too slow.
  class Estimate {
   public:
    explicit Estimate(double first) : last_(first), before_(first) {}
    void add(double sample);
    [[nodiscard]] double value() const { return std::min(last_, before_); }

   private:
    double last_;
    double before_;
  };

  /// After a product, a BLAS library's threads spin on every core for up to 0.2 s, and transfers are several times
  /// slower meanwhile. So a device is tried on call after call, until this much is lost. The first such trial is free.
  static constexpr Seconds kTrialOfDevice{0.25};

  using Kind = decltype(Work::kind);

  [[nodiscard]] double correction(const Work& work) const;

  std::map<Kind, Estimate> host_rates_;  ///< In seconds for each flop.
  std::map<Precision, double> best_host_rates_;
  std::map<Kind, Estimate> corrections_;  ///< The measured times as multiples of the modelled ones.
  std::map<Precision, Estimate> latest_corrections_;
  Seconds allowance_ = kTrialOfDevice;  ///< What may still be lost in trying the slower side.
  bool is_trying_device_ = false;
};

}  // namespace gemmtune
