#pragma once

#include <vector>

#include "cli/working/survey.h"

namespace samovar::cli {

/// Makes one moved file, as yet `unchanged`, of each deleted file and added file that are equal or mostly so.
void join_moves(const WorkingFolder& folder, std::vector<Local>& locals);

}  // namespace samovar::cli
