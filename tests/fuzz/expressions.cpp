// A formula or, after a `J`, a Java expression: compiling it and working it out give a value or an error.
#include "engine/expressions/formula.h"
#include "engine/expressions/java.h"
#include "meta/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace samovar::engine;
  using namespace expressions;
  const std::string_view text(data, size);
  if (samovar::meta::find_invalid_utf8(text)) return -1;
  const Layout layout({{"i", Type::integer}, {"s", Type::string}, {"d", Type::date}, {"n", Type::number}});
  Batch batch{2};
  for (const Field& field : layout) {
    Column column(field.type, 1);
    column.push_null();
    batch.add(std::move(column));
  }
  (text.starts_with('J') ? bind_java(parse_java(text.substr(1)), layout)
                         : bind_formula(parse_formula(text), layout))(batch);
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
