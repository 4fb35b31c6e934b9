#pragma once

#include <vector>

#include "meta/references.h"

namespace samovar::meta {

/// The edits that make a call, in a document at `caller`, name `callee`. The call must resolve to a place in the
/// repository. It keeps its way of naming, and one that starts from the caller's directory goes on doing so, unless it
/// is by name and would need `..`, which Kettle's repositories do not understand.
std::vector<Edit> retarget(const Call& call, const Path& caller, const Path& callee);

}  // namespace samovar::meta
