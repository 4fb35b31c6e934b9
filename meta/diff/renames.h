#pragma once

#include "meta/diff/graph.h"

namespace samovar::meta {

/// Kettle's steps have no identity but their names. One that is gone and one that is new are the same step if they
/// have one type, and enough of their settings, place and neighbours agree with each other's and with no third's.
Renames find_renames(const Graph& before, const Graph& after);

}  // namespace samovar::meta
