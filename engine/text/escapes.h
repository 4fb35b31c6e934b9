#pragma once

#include <string>
#include <string_view>

/// Text in the notations of other languages, and back. Each function appends to `out`.
namespace samovar::engine {

/// Every character beyond ASCII is escaped too: in HTML by its name, if it has one.
void append_escaped_xml(std::string_view text, std::string& out);
void append_escaped_html(std::string_view text, std::string& out);
/// What is no known entity stays as it is.
void append_unescaped_xml(std::string_view text, std::string& out);
void append_unescaped_html(std::string_view text, std::string& out);

/// As one CDATA section, or as several if the text holds the mark that ends one.
void append_cdata(std::string_view text, std::string& out);
/// With each single quote doubled.
void append_escaped_sql(std::string_view text, std::string& out);

/// Two hexadecimal digits for each character, or four for each UTF-16 unit. Missing digits are zeros at the front.
/// These throw UserError for text that has no such form.
void append_latin1_as_hex(std::string_view text, std::string& out);
void append_hex_as_latin1(std::string_view hex, std::string& out);
void append_utf16_as_hex(std::string_view text, std::string& out);
void append_hex_as_utf16(std::string_view hex, std::string& out);

}  // namespace samovar::engine
