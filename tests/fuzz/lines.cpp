// Up to three versions of a plain file, between bytes of 1. A side that has changed nothing causes no conflict.
#include <cstdlib>

#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/merge/line_merge.h"
#include "meta/merge/merge.h"
#include "meta/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  namespace meta = samovar::meta;
  std::vector<std::string_view> versions = meta::split({data, size}, '\1');
  versions.resize(3);
  meta::merge_lines(versions[0], versions[0], versions[1],
                    [](const meta::LineClash& /*clash*/) -> bool { std::abort(); });
  const meta::NodeTypes& types = samovar::engine::Registry::instance();
  for (const char* name : {"a.properties", "a.sql"}) {
    meta::diff({versions[0], name}, {versions[1], name}, types);
    meta::merge({versions[0], name}, {versions[1], name}, {versions[2], name}, types);
  }
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
