#pragma once

#include <string>
#include <string_view>

/// Codes that are equal for English names that sound alike. They agree with those of Apache Commons Codec, which Kettle
/// uses and users have stored. Each function appends to `out`.
namespace samovar::engine {

/// Accents are ignored. Throws UserError for a letter that is not Latin.
void append_soundex(std::string_view text, std::string& out);
void append_refined_soundex(std::string_view text, std::string& out);

/// At most four sounds.
void append_metaphone(std::string_view text, std::string& out);
/// The primary code, of at most four sounds.
void append_double_metaphone(std::string_view text, std::string& out);

}  // namespace samovar::engine
