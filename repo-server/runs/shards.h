#pragma once

#include "repo-server/runs/queue.h"

/// A run in shards is one whose worker only waits, and a run for each shard.
namespace samovar::runs {

constexpr std::int64_t max_shards = 256;

/// Queues the shards unless that has been done, and returns them in their order.
std::vector<Run> shards_of(Queue& queue, RunId whole, std::int64_t count);

/// How many runs under way only wait for their shards, and so take no place.
std::int64_t count_waiting_for_shards(Connection& sql);

/// Passes a pause or stop on to the shards, and stops them when their run or one of them has ended badly.
void steer_shards(Queue& queue);

}  // namespace samovar::runs
