#pragma once

namespace samovar::engine {

/// A further base of a step that records somewhere that the run has succeeded.
class Bookkeeper {
 public:
  /// After every step has concluded, when nothing else can fail.
  virtual void record_success() = 0;

 protected:
  ~Bookkeeper() = default;
};

}  // namespace samovar::engine
