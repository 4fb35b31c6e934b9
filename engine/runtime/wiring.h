#pragma once

#include <deque>

#include "engine/runtime/lane.h"

namespace samovar::engine {

/// Strings the run's steps, all made and opened, into lanes, and lays pipes for the hops between those.
std::deque<Lane> wire(RunState& run);

}  // namespace samovar::engine
