#pragma once

#include <algorithm>

#include "repo-server/runs/records.h"

namespace samovar::runs {

/// Whether a run is of a file on the server or of what a client of Carte has posted. Its path then only says whose
/// rights count and who sees it.
inline bool brings_own_document(const std::vector<Input>& inputs) {
  return std::ranges::any_of(inputs, [](const Input& input) {
    return input.kind == "file" || input.kind == "document" || input.kind == "package";
  });
}

}  // namespace samovar::runs
