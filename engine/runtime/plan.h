#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/call.h"
#include "engine/runtime/inlay.h"
#include "engine/runtime/partitioning.h"
#include "engine/runtime/step.h"

namespace samovar::engine {

struct PlannedHop {
  std::size_t from = 0;
  std::size_t to = 0;
  /// As the step at the other end knows each, which differs if it is inside an inlay.
  std::string_view from_name;
  std::string_view to_name;
  std::vector<Rename> renames;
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
  Scope* scope = nullptr;
  std::string path;      ///< Its name, after those of the inlays that it is in.
  int line = 0;          ///< In the outermost document.
  StepType::Maker make;  ///< Empty if the type or a setting is a problem.
  int copies = 1;
  bool distributes = true;
  Partitioning partitioning;
  std::vector<std::size_t> hops_in;
  std::vector<std::size_t> hops_out;  ///< Without the error hop.
  std::optional<ErrorHandling> error_handling;
};

/// The steps that a transformation runs, those of its inlays included, and the enabled hops between them.
struct Plan {
  static constexpr int max_copies = 1000;
  static constexpr int max_inlay_depth = 32;
  static constexpr std::size_t max_inlays = 1000;

  /// When only checking, an inlay that cannot be loaded is no problem: it may be there when the run is.
  Plan(Scope& scope, const meta::Catalog* repository, bool only_checking);

  std::vector<Inlay> inlays;
  std::vector<PlannedStep> steps;
  std::vector<PlannedHop> hops;    ///< In the files' order, which is the order of dealing.
  std::vector<std::size_t> order;  ///< Each step after all that feed it.
  std::vector<Problem> problems;
  std::vector<Problem> differences;
  bool lacks_types = false;
};

}  // namespace samovar::engine
