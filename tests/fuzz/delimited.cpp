// Any bytes, in several dialects, give the same values whatever the size of the blocks, or an error.
#include <cstdlib>

#include "engine/steps/text/delimited_reader.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

std::optional<std::vector<std::string>> values_of(std::string_view text, const Dialect& dialect,
                                                  std::size_t records) try {
  std::vector<std::string> values;
  DelimitedReader reader(std::make_unique<TextSource>(source_of(std::string(text)), "UTF-8"), "input", dialect);
  while (const auto block = reader.next(records)) {
    const auto [texts, lines] = block->split(std::array<std::size_t, 3>{0, 1, 3});
    for (std::size_t row = 0; row < texts.rows; ++row) {
      values.push_back(std::to_string(lines[row]));
      for (const ColumnPtr& column : texts.columns) values.emplace_back(column->values<std::string_view>()[row]);
    }
    // The ends of records, which are found the quick way, must agree with what taking them apart finds.
    if (records == 1 && block->first_record().front() != texts[0].values<std::string_view>().front()) std::abort();
  }
  return values;
} catch (const UserError&) {
  return std::nullopt;
}

void check(unsigned choice, std::string_view text) {
  Dialect dialect =
      Dialect::of((choice & 1) != 0 ? ",," : ",", (choice & 2) != 0 ? "<>" : "\"", (choice & 4) != 0 ? "\\" : "");
  dialect.columns_with_bare_breaks = choice >> 3 & 1;
  dialect.keeps_empty_lines = (choice & 16) != 0;
  dialect.blank_is_empty = (choice & 32) != 0;
  if (values_of(text, dialect, 1) != values_of(text, dialect, 1000)) std::abort();
}

}  // namespace
}  // namespace samovar::engine

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size > 0) samovar::engine::check(static_cast<unsigned char>(data[0]), {data + 1, size - 1});
  return 0;
}
