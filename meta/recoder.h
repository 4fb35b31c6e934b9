#pragma once

#include <string>
#include <string_view>

namespace samovar::meta {

/// Converts text from one encoding to another, piece by piece, with iconv. Not thread-safe.
class Recoder {
 public:
  enum class Outcome { done, incomplete, invalid };

  /// Takes Java's names for encodings. Throws UserError if one is unknown.
  Recoder(std::string_view from, std::string_view to);
  ~Recoder();
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;

  /// Moves as much as it can from the front of `input` to the end of `output`. What is left starts with a character
  /// that is cut short (`incomplete`), or that is malformed or has no place in the target (`invalid`).
  Outcome recode(std::string_view& input, std::string& output);

  /// True for the spellings of UTF-8, and for no name at all, which means UTF-8 everywhere in Samovar.
  static bool is_utf8(std::string_view encoding);

 private:
  void* converter_;
};

}  // namespace samovar::meta
