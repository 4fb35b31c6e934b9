#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace samovar {

/// One JSON object, on one line, written member by member.
class Json {
 public:
  /// Bytes that are not UTF-8 become U+FFFD.
  Json& text(std::string_view name, std::string_view value);
  Json& integer(std::string_view name, std::int64_t value);
  Json& flag(std::string_view name, bool value);
  /// From seconds since 1970.
  Json& time(std::string_view name, std::int64_t seconds);
  Json& object(std::string_view name, const Json& value);
  /// Adds those of an object that is known to be well-formed.
  Json& members_of(std::string_view json);

  /// `describe` makes a Json or a string of each item.
  template <typename Items, typename Describe>
  Json& array(std::string_view name, const Items& items, const Describe& describe) {
    begin_member(name) += '[';
    for (const auto& item : items) {
      if (open_.back() != '[') open_ += ',';
      append(describe(item));
    }
    open_ += ']';
    return *this;
  }

  std::string line() const { return open_ + "}\n"; }

 private:
  std::string& begin_member(std::string_view name);
  void append(std::string_view text);
  void append(const Json& object) { open_.append(object.open_) += '}'; }

  std::string open_ = "{";
};

}  // namespace samovar
