#include "engine/runtime/machine.h"

#include <array>
#include <climits>
#include <ctime>
#include <fstream>
#include <memory>

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/sysinfo.h>
#include <unistd.h>

namespace samovar::engine::machine {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), HOST_NAME_MAX) == 0 ? name.data() : "localhost";
}

std::string ip_address() {
  ifaddrs* first = nullptr;
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> all(getifaddrs(&first) == 0 ? first : nullptr, freeifaddrs);
  for (const ifaddrs* one = all.get(); one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET || (one->ifa_flags & IFF_LOOPBACK) != 0)
      continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    return inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(one->ifa_addr)->sin_addr, text.data(), text.size());
  }
  return "127.0.0.1";
}

Memory memory() {
  struct sysinfo system = {};
  sysinfo(&system);
  const auto bytes = [&](unsigned long units) { return static_cast<std::int64_t>(units * system.mem_unit); };
  Memory sizes{bytes(system.totalram), bytes(system.freeram), bytes(system.totalswap), bytes(system.freeswap)};
  std::ifstream("/proc/self/statm") >> sizes.mapped >> sizes.resident;
  sizes.mapped *= getpagesize();
  sizes.resident *= getpagesize();
  return sizes;
}

std::int64_t process_id() { return getpid(); }

std::int64_t cpu_milliseconds() { return std::clock() / (CLOCKS_PER_SEC / 1000); }

}  // namespace samovar::engine::machine
