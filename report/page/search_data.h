#pragma once

#include "report/page/page_data.h"
#include "report/page/page_index.h"

namespace gemmtune {

/// The page's data on the searches that tried the most: their progress, parameters and work-groups.
PageJson search_data(const ReportContents& contents, PageIndex& index);

}  // namespace gemmtune
