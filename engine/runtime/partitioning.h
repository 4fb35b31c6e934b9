#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/value/conversion.h"
#include "meta/document.h"

namespace samovar::engine {

/// How rows find their way to the copies of a step that has one for each partition of a schema.
struct Partitioning {
  enum class Method { none, by_remainder, to_all };

  /// Adds to `problems` what cannot be used.
  static Partitioning of(const meta::Element& step, const meta::Document& document,
                         std::vector<meta::SettingProblem>& problems);

  /// Gives the rows of each partition. Throws UserError if the layout lacks the field.
  using Splitter = std::function<std::vector<Selection>(const Batch&)>;
  Splitter splitter(const Layout& layout, const ValueOptions& options) const;

  bool operator==(const Partitioning&) const = default;

  Method method = Method::none;
  std::string field;
  std::vector<std::string> ids;
};

}  // namespace samovar::engine
