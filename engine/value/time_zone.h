#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace samovar::engine {

/// The offsets of a place from UTC, from the system's tzdata. All times are in seconds, and a local time counts from
/// 1970 as if its clock were UTC. Immutable, cheap to copy and thread-safe.
class TimeZone {
 public:
  /// Takes Java's ids: `Europe/Berlin`, `PST`, `GMT+2`. No id means the zone of the process. Throws UserError for an
  /// unknown one.
  explicit TimeZone(std::string_view id = {});

  int offset_at(std::int64_t utc) const { return fixed_offset_ ? *fixed_offset_ : look_up(utc); }
  std::int64_t to_local(std::int64_t utc) const { return utc + offset_at(utc); }
  /// A time that occurs twice is the later one, and one that is skipped moves on by the length of the gap.
  std::int64_t to_utc(std::int64_t local) const { return fixed_offset_ ? local - *fixed_offset_ : resolve(local); }

  /// `CET`, or `Central European Time` in full. `GMT-03:00` where there is no name.
  std::string name_at(std::int64_t utc, bool in_full) const;
  /// Removes a zone's name from the front of `text` and gives its offset. This zone's own names are tried first.
  std::optional<int> take_name(std::string_view& text) const;

 private:
  class Rules;

  int look_up(std::int64_t utc) const;
  std::int64_t resolve(std::int64_t local) const;

  std::shared_ptr<const Rules> rules_;
  std::optional<int> fixed_offset_;
};

/// Removes `+h`, `+hh`, `+hhmm`, `+h:mm` or `+hh:mm` (or the same with a minus) from `text` and gives it in seconds.
std::optional<int> take_utc_offset(std::string_view& text);
/// `+hh`, then `separator` and `mm`.
std::string utc_offset_text(int offset, std::string_view separator);

}  // namespace samovar::engine
