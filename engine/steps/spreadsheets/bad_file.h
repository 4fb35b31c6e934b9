#pragma once

#include "meta/error.h"

namespace samovar::engine::sheets {

/// A fault of the file that is being read. The step that catches it adds the file's name.
class BadFile : public UserError {
 public:
  using UserError::UserError;
};

inline void require_intact(bool is_intact) {
  if (!is_intact) throw BadFile("it is damaged or cut short");
}

}  // namespace samovar::engine::sheets
