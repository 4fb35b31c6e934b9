#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace samovar::engine {

/// Finds the places of five chosen bytes in a text, with the widest vector instructions that the processor has.
class ByteScanner {
 public:
  using Wanted = std::array<char, 5>;
  /// So many bytes have a word with a bit for each.
  static constexpr std::size_t window_bytes = 64;

  ByteScanner(std::string_view text, Wanted wanted) : text_(text), wanted_(wanted) {
    mark();
    found_ = marks_.front();
  }

  /// The next place, or the size of the text.
  std::size_t next() {
    while (found_ == 0) {
      if (window_ + window_bytes >= text_.size()) return text_.size();
      move_to(window_ + window_bytes);
    }
    const std::size_t place = window_ + std::countr_zero(found_);
    found_ &= found_ - 1;
    return place;
  }

  /// Passes over all before `place`, which must not be before the last one found.
  void skip_to(std::size_t place) {
    if (place - window_ >= window_bytes) move_to(place - place % window_bytes);
    found_ &= ~std::uint64_t{0} << (place % window_bytes);
  }

 private:
  void move_to(std::size_t window) {
    window_ = window;
    if (window_ - first_marked_ >= marks_.size() * window_bytes) mark();
    found_ = marks_[(window_ - first_marked_) / window_bytes];
  }

  /// Fills `marks_`, from the present window on.
  void mark();

  std::string_view text_;
  Wanted wanted_;
  std::size_t window_ = 0;
  std::uint64_t found_ = 0;
  std::size_t first_marked_ = 0;
  std::array<std::uint64_t, 16> marks_;
};

}  // namespace samovar::engine
