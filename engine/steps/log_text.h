#pragma once

#include <string>
#include <vector>

#include "engine/value/conversion.h"

namespace samovar::engine {

/// Values as a log shows them: through their masks, and with `null` for a null. Thread-safe.
class LogText {
 public:
  /// Throws UserError for a mask that cannot be used.
  void add(const Layout& layout, std::size_t field, const ValueOptions& options);

  /// For each row, the text of each field that was added.
  std::vector<std::vector<std::string>> of(const Batch& batch) const;

 private:
  std::vector<std::pair<std::size_t, Converter>> fields_;
};

}  // namespace samovar::engine
