#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/step.h"
#include "engine/runtime/transformation.h"

namespace samovar::engine {

struct PlannedHop {
  std::size_t from = 0;
  std::size_t to = 0;
  bool carries_errors = false;
  bool is_info = false;
};

/// What a step's error hop adds to a rejected row, and how many rejections the run bears. Zero is no limit.
struct ErrorHandling {
  std::size_t hop = 0;
  std::string count_field;
  std::string description_field;
  std::string fields_field;
  std::string codes_field;
  std::int64_t max_errors = 0;
  std::int64_t max_percent = 0;
  std::int64_t min_rows_for_percent = 0;
};

struct PlannedStep {
  const meta::Node* node = nullptr;
  StepType::Maker make;  ///< Empty if the type or a setting is a problem.
  int copies = 1;
  bool distributes = true;
  std::vector<std::size_t> hops_in;
  std::vector<std::size_t> hops_out;  ///< Without the error hop.
  std::optional<ErrorHandling> error_handling;
};

/// The steps that a transformation runs and the enabled hops between them. It points into the document.
struct Plan {
  static constexpr int max_copies = 1000;

  Plan(const meta::Document& document, const Variables& variables);

  std::vector<PlannedStep> steps;
  std::vector<PlannedHop> hops;    ///< In the file's order, which is the order of dealing.
  std::vector<std::size_t> order;  ///< Each step after all that feed it.
  std::vector<Problem> problems;
};

}  // namespace samovar::engine
