#pragma once

#include "results/snapshot.h"

namespace gemmtune {

/// A user's stored kernel as its files are now; nothing if they are gone.
std::optional<Variant> on_disk(const Variant& kernel);

/// Marks the rows of built-in kernels and of users' files that differ from what was measured.
void mark_changed_kernels(Snapshot& snapshot);

/// The built-in kernel for which this stored one's measurements hold; otherwise the stored one.
SharedVariant todays_version(const SharedVariant& kernel);

}  // namespace gemmtune
