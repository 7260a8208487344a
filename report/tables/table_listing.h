#pragma once

#include "report/tables/listing.h"
#include "report/tables/table.h"

namespace gemmtune {

/// The table for a person: a section for each device and precision, one column for the shape, and values with units.
/// Hidden columns are left out.
Listing listing_of(const Table& table);

/// "1.25×", with three digits.
std::string ratio_text(double ratio);

}  // namespace gemmtune
