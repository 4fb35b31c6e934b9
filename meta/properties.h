#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "meta/xml.h"

namespace samovar::meta {

struct Property {
  std::string key;    ///< UTF-8, with escapes resolved.
  std::string value;  ///< The same, and with continued lines joined.
  Span span;          ///< The value as written, in the file's bytes, without its line end.
  int line = 0;
};

/// Reads Java's properties syntax, in order and with repeated keys kept. A key or value that is not UTF-8 is taken as
/// ISO 8859-1. Any bytes can be read: a `\u` without its four digits stands for itself.
std::vector<Property> parse_properties(std::string_view bytes);

/// The same for a file whose values are to be used. Throws UserError, naming it, if it is UTF-16, which would otherwise
/// read as nonsense.
std::vector<Property> parse_properties(std::string_view bytes, std::string_view name);

}  // namespace samovar::meta
