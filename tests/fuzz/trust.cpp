// A known_hosts file, a server's key, or what follows the mark of a JKS store.
#include "engine/modules/network/trust.h"

#include "engine/files/memory_file.h"
#include "meta/error.h"

namespace {

using namespace samovar;
using namespace samovar::engine;

void read_hosts(std::string_view bytes) {
  const MemoryFile file(bytes);
  const NetworkOptions options{.known_hosts = {Location{.path = file.path()}}};
  KnownHost("a", 22, options).explain_refusal(bytes);
}

void read_store(std::string_view bytes) {
  const MemoryFile file("\xFE\xED\xFE\xED" + std::string(bytes));
  trusted_certificates({.trust_store = Location{.path = file.path()}});
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const auto read : {read_hosts, read_store}) {
    try {
      read({data, size});
    } catch (const samovar::UserError&) {
      continue;
    }
  }
  return 0;
}
