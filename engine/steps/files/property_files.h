#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "meta/properties.h"

/// Properties and INI files, as keys that each have one value.
namespace samovar::engine {

/// Keeps the keys in the order in which they first came.
class PropertyList {
 public:
  PropertyList() = default;
  explicit PropertyList(std::vector<meta::Property> properties);

  /// Replaces the value of a key that is there.
  void set(meta::Property property);
  const std::vector<meta::Property>& all() const { return properties_; }

  /// In Java's syntax, and in ASCII.
  std::string file_text(std::string_view comment) const;

 private:
  std::vector<meta::Property> properties_;
  std::map<std::string, std::size_t> places_;
};

struct IniSection {
  std::string name;  ///< `?` for the keys above the first heading.
  PropertyList properties;
};

/// Sections of one name are joined. Throws UserError, with `name` and the line, for a heading that is not closed.
std::vector<IniSection> parse_ini(std::string_view text, std::string_view name);

}  // namespace samovar::engine
