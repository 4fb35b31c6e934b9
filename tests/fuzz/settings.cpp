// A setting, and optionally a line feed and a variable's value or a map: read as a path, a file's name, a database's
// address or a password, it gives a result or an error.
#include <cstdlib>

#include "engine/database/connection_map.h"
#include "engine/database/products.h"
#include "engine/files/input_file.h"
#include "engine/runtime/variables.h"
#include "meta/error.h"
#include "meta/obfuscation.h"
#include "meta/path.h"
#include "meta/text.h"

namespace {

using namespace samovar;
using namespace samovar::engine;

void read_path(std::string_view text, const Variables& /*variables*/) {
  const meta::Path path(text);
  if (meta::Path(path.text()).text() != path.text()) std::abort();
}

void read_file_name(std::string_view text, const Variables& variables) {
  const FileName name = FileName::parse(variables.expand(text), variables);
  name.parent().url();
  name.extension();
}

void read_url(std::string_view text, const Variables& /*variables*/) {
  DatabaseAddress address;
  read_jdbc_url(text, address);
}

void read_address(std::string_view text, const Variables& variables) {
  DatabaseAddress address;
  read_native_address(variables.expand("${A}"), text, address);
}

void read_password(std::string_view text, const Variables& /*variables*/) { meta::deobfuscate(text); }

void read_rules(std::string_view /*text*/, const Variables& variables) { read_connection_map(variables); }

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view input(data, size);
  if (samovar::meta::find_invalid_utf8(input)) return -1;
  const std::size_t end = input.find('\n');
  Variables variables;
  for (const char* name : {"A", "SAMOVAR_PATH_MAP", "SAMOVAR_CONNECTION_MAP"})
    variables.set(name, end != std::string_view::npos ? input.substr(end + 1) : "");
  for (const auto read : {read_path, read_file_name, read_url, read_address, read_password, read_rules}) {
    try {
      read(input.substr(0, end), variables);
    } catch (const samovar::UserError&) {
      continue;
    }
  }
  return 0;
}
