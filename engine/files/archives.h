#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"

/// Reading gzip and zip. Data that would grow to more than `free_expansion_bytes` and more than `max_expansion` times
/// its packed size is refused, as is anything damaged or cut short.
namespace samovar::engine {

constexpr std::uint64_t free_expansion_bytes = std::uint64_t{256} << 20;
constexpr std::uint64_t max_expansion = 250;

/// `name` is for messages.
std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> packed, std::string name);

/// Thread-safe, and any number of members may be open at once.
class ZipArchive {
 public:
  struct Member {
    std::string name;  ///< With slashes, and none at either end. It may hold `..`.
    bool is_folder = false;
    std::uint64_t size = 0;
    std::int64_t modified = 0;  ///< In milliseconds since 1970.
    std::uint64_t directory_offset = 0;
    std::uint64_t number = 0;
  };

  ZipArchive(std::shared_ptr<const ByteStore> bytes, std::string name);

  /// In the archive's order.
  const std::vector<Member>& members() const { return members_; }
  /// Null if there is none.
  const Member* find(std::string_view name) const;
  /// The source may outlive the archive.
  std::unique_ptr<ByteSource> open(const Member& member) const;

 private:
  std::shared_ptr<const ByteStore> bytes_;
  std::string name_;
  std::vector<Member> members_;
};

}  // namespace samovar::engine
