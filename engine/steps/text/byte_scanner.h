#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace samovar::engine {

/// Finds the places of five chosen bytes in a text, looking at 64 bytes at a time.
class ByteScanner {
 public:
  ByteScanner(std::string_view text, std::array<char, 5> wanted) : text_(text), wanted_(wanted), found_(look(0)) {}

  /// The next place, or the size of the text.
  std::size_t next() {
    while (found_ == 0) {
      if (window_ + window_bytes >= text_.size()) return text_.size();
      found_ = look(window_ += window_bytes);
    }
    const std::size_t place = window_ + std::countr_zero(found_);
    found_ &= found_ - 1;
    return place;
  }

  /// Passes over all before `place`, which must not be before the last one found.
  void skip_to(std::size_t place) {
    if (place - window_ >= window_bytes) {
      found_ = look(window_ = place);
    } else {
      found_ &= ~std::uint64_t{0} << (place - window_);
    }
  }

 private:
  static constexpr std::size_t window_bytes = 64;

  std::uint64_t look(std::size_t start) const {
    const std::size_t size = std::min(window_bytes, text_.size() - start);
    std::uint64_t found = 0;
    std::size_t at = 0;
#ifdef __SSE2__
    for (; at + sizeof(__m128i) <= size; at += sizeof(__m128i)) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text_.data() + start + at));
      const auto equal = [&](std::size_t index) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted_[index])); };
      found |= static_cast<std::uint64_t>(_mm_movemask_epi8(equal(0) | equal(1) | equal(2) | equal(3) | equal(4)))
               << at;
    }
#endif
    for (; at < size; ++at) {
      if (std::ranges::count(wanted_, text_[start + at]) > 0) found |= std::uint64_t{1} << at;
    }
    return found;
  }

  std::string_view text_;
  std::array<char, 5> wanted_;
  std::size_t window_ = 0;
  std::uint64_t found_;
};

}  // namespace samovar::engine
