// SQL of every family: its statements stand in it in their order, and cutting it at its marks loses nothing.
#include <cstdlib>

#include "engine/database/script.h"
#include "meta/error.h"

namespace {

using namespace samovar;
using namespace samovar::engine;

void check(std::string_view script, SqlFamily family) try {
  std::size_t done = 0;
  for (const std::string_view statement : split_script(script, family)) {
    done = script.find(statement, done);
    if (done == std::string_view::npos) std::abort();
    done += statement.size();
    has_verb(statement, "select", family);
  }
  only_reads(script, family);
  const std::string whole =
      cut_at_marks(script, family).filled([](std::size_t /*place*/, std::string& sql) { sql += '?'; });
  if (whole != script && script.find("??") == std::string_view::npos) std::abort();
} catch (const UserError&) {
  return;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using enum SqlFamily;
  for (const SqlFamily family : {postgresql, mysql, sqlite, oracle, sql_server, redshift, generic})
    check({data, size}, family);
  return 0;
}
