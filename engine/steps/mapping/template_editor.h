#pragma once

#include <span>
#include <string>
#include <string_view>

#include "meta/document.h"

namespace samovar::engine {

/// A copy of a transformation whose settings can be changed. The methods throw UserError for a step that is missing.
class TemplateEditor {
 public:
  explicit TemplateEditor(const meta::Document& document) : source_(document.source()), root_(document.root()) {}

  /// `key` is Kettle's name for a setting, or its path. A setting in a list takes a value for each item, making items
  /// as needed, and any other takes the last value. With `for_all`, the one value goes to every item there is.
  void inject(std::string_view step, std::string_view key, std::span<const std::string> values, bool for_all);

  /// The step gives the previous result's rows instead.
  void feed_from_result(std::string_view step);
  /// The step's rows also go to the result.
  void copy_to_result(std::string_view step);

  std::string bytes() const;

 private:
  meta::Element& find_step(std::string_view name);

  std::string source_;
  meta::Element root_;
};

}  // namespace samovar::engine
