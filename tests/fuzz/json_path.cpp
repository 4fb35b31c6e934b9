// A path, and optionally a line feed and a document: parsing both and selecting work, or give an error.
#include "engine/steps/json/json_path.h"

#include "meta/error.h"
#include "meta/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  namespace json = samovar::engine::json;
  const std::string_view input(data, size);
  if (samovar::meta::find_invalid_utf8(input)) return -1;
  const std::size_t end = input.find('\n');
  const std::string_view usual = R"({"a": 1, "b": [{"a": "x"}, {"a": 2.5, "b": [1, null]}, true]})";
  const json::Document document(std::string(end != std::string_view::npos ? input.substr(end + 1) : usual), "input");
  json::select(json::parse_path(input.substr(0, end)), document.root());
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
