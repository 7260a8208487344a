#pragma once

namespace gemmtune {

/// The argument that makes the program a worker, and the descriptors that it then finds open.
inline constexpr const char* kWorkerArgument = "--worker";
inline constexpr int kWorkerSocket = 3;
inline constexpr int kWorkerSharedPhase = 4;

/// A worker's whole life: it answers orders until the tuner is gone.
[[noreturn]] void serve();

}  // namespace gemmtune
