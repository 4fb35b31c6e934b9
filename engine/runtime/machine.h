#pragma once

#include <cstdint>
#include <string>

/// What the operating system says of this machine and this process. Sizes are in bytes.
namespace samovar::engine::machine {

std::string host_name();
/// The first IPv4 address that is not a loopback's, or else 127.0.0.1.
std::string ip_address();

struct Memory {
  std::int64_t total = 0;
  std::int64_t free = 0;
  std::int64_t total_swap = 0;
  std::int64_t free_swap = 0;
  std::int64_t resident = 0;  ///< Of this process, as is the next.
  std::int64_t mapped = 0;
};
Memory memory();

std::int64_t process_id();
std::int64_t cpu_milliseconds();

}  // namespace samovar::engine::machine
