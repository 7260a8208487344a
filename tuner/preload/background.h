// The thread of libgemmtune-exec that opens a device for the host's calls and works it, and what keeps that thread from
// harming a program which knows nothing of it.
#pragma once

#include <optional>

#include "tuner/preload/host_products.h"

namespace gemmtune {

/// Starts the thread, unless it has been started. `first` is the call that it is started for, and `host_seconds` is
/// as for Offload::expect().
void start_background(const HostProducts& first, double host_seconds, bool is_forced);

/// Null until the thread has loaded libgemmtune, and if it could not.
Offload* loaded_offload();

/// The same, after waiting for the thread. It must have been started.
Offload* awaited_offload();

/// The thread has found nothing to work with.
void note_no_device();

/// Why the thread can do nothing for this process, now or later; nothing if it can.
std::optional<HostHandling> why_no_background();

}  // namespace gemmtune
