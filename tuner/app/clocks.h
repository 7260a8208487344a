#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/core/device.h"

namespace gemmtune {

/// The value of `--clock`. With `auto`, which has no clock, a device is checked even if the database has its clock.
struct ClockOption {
  std::optional<DeviceClock> clock;
};

ClockOption parse_clock_option(std::string_view text);

struct CheckedClock {
  std::optional<DeviceClock> clock;  ///< Nothing if the check itself failed.
  std::string reason;                ///< Why no more exact clock is used.
};

/// Finds the most exact clock that agrees with the host's.
CheckedClock find_clock(const Device& device);

/// "the host's clock".
std::string describe(DeviceClock clock);

/// Gives a clock to each of `devices` that is among `used`: the option's, else the one that it has from the database,
/// else the one that a check finds. Returns whether that changed the clock of any.
bool settle_clocks(std::vector<Device>& devices, const std::vector<Device>& used,
                   const std::optional<ClockOption>& option = std::nullopt);

}  // namespace gemmtune
