#pragma once

#include <cstdint>
#include <map>
#include <string>
#include "tuner/core/variant.h"

namespace gemmtune {

/// What CLBlast's OverrideParameters takes: the parameters of Xgemm, XgemmDirect and GemmRoutine, by those names.
using ClBlastSettings = std::map<std::string, Configuration>;

/// GemmRoutine's one parameter. XgemmDirect runs while m n k is below its cube.
inline constexpr const char* kClBlastSwitch = "XGEMM_MIN_INDIRECT_SIZE";
/// The largest round value whose cube fits in 64 bits.
inline constexpr std::int64_t kAlwaysDirect = 2'000'000;

/// The settings that make CLBlast run a configuration of `clblast-tuned` at every size.
ClBlastSettings clblast_settings(const Configuration& configuration);

}  // namespace gemmtune
