#pragma once

#include <string>

#include "meta/diff/reading.h"
#include "meta/merge/merge.h"

namespace samovar::meta {

/// Merges setting by setting and item by item, and returns our file with the edits made. Each step must have the same
/// name in all three.
std::string merge_trees(const Reading& base, const Reading& ours, const Reading& theirs, const Arbiter& arbiter);

}  // namespace samovar::meta
