#include "engine/text/byte_scanner.h"

#include <algorithm>
#include <span>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace samovar::engine {
namespace {

using Wanted = ByteScanner::Wanted;
constexpr std::size_t window_bytes = ByteScanner::window_bytes;

#ifdef __x86_64__

/// With SSE2, which every such processor has.
std::uint64_t mark_window(const char* window, Wanted wanted) {
  std::uint64_t marks = 0;
  for (std::size_t at = 0; at < window_bytes; at += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(window + at));
    const auto equal = [&](std::size_t index) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted[index])); };
    marks |= static_cast<std::uint64_t>(_mm_movemask_epi8(equal(0) | equal(1) | equal(2) | equal(3) | equal(4))) << at;
  }
  return marks;
}

[[gnu::target("avx2")]] void mark_with_avx2(const char* text, Wanted wanted, std::span<std::uint64_t> marks) {
  for (std::uint64_t& word : marks) {
    std::uint64_t found = 0;
    for (std::size_t at = 0; at < window_bytes; at += sizeof(__m256i), text += sizeof(__m256i)) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text));
      __m256i equal = _mm256_setzero_si256();
#pragma GCC unroll 5
      for (const char byte : wanted) equal |= _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
      found |= std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal))} << at;
    }
    word = found;
  }
}

#else

std::uint64_t mark_window(const char* window, Wanted wanted) {
  std::uint64_t marks = 0;
  for (std::size_t at = 0; at < window_bytes; ++at) {
    marks |= static_cast<std::uint64_t>(std::ranges::count(wanted, window[at]) > 0) << at;
  }
  return marks;
}

#endif

void mark_windows(const char* text, Wanted wanted, std::span<std::uint64_t> marks) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return mark_with_avx2(text, wanted, marks);
#endif
  for (std::size_t window = 0; window < marks.size(); ++window) {
    marks[window] = mark_window(text + window * window_bytes, wanted);
  }
}

}  // namespace

void ByteScanner::mark() {
  const std::string_view rest = text_.substr(first_marked_ = window_);
  const std::size_t whole = std::min(marks_.size(), rest.size() / window_bytes);
  mark_windows(rest.data(), wanted_, std::span(marks_).first(whole));
  if (whole == marks_.size()) return;
  // Nothing may be read past the end.
  std::array<char, window_bytes> last{};
  const std::size_t size = rest.copy(last.data(), last.size(), whole * window_bytes);
  marks_[whole] = mark_window(last.data(), wanted_) & ((std::uint64_t{1} << size) - 1);
}

}  // namespace samovar::engine
