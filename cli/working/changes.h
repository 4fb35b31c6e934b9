#pragma once

#include <string>
#include <vector>

#include "cli/client/json.h"
#include "meta/merge/merge.h"

/// Shows changes and conflicts.
namespace samovar::cli {

std::vector<Json> as_json(const std::vector<meta::Change>& changes);
std::vector<Json> as_json(const std::vector<meta::Conflict>& conflicts);

void print_changes(const std::vector<meta::Change>& changes);
void print_conflict(const meta::Conflict& conflict, std::size_t number);
/// Numbered from 1.
void print_conflicts(const std::vector<meta::Conflict>& conflicts);

}  // namespace samovar::cli
