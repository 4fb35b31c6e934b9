// A byte for the type, a mask, a line feed and a text: reading the text and writing it back work, or give an error.
#include "engine/value/conversion.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

void check(unsigned choice, std::string_view mask, std::string_view text) try {
  constexpr std::array types{Type::integer, Type::number, Type::big_number, Type::date, Type::timestamp};
  const Field field{.type = types[choice % types.size()],
                    .mask = std::string(mask),
                    .time_zone = (choice & 32) != 0 ? "Europe/Berlin" : "UTC",
                    .lenient_dates = (choice & 64) != 0,
                    .lenient_numbers = (choice & 128) != 0};
  Column texts(Type::string);
  texts.push(texts.keep(text));
  const ColumnPtr given = share(std::move(texts));
  const Converter write = Converter::to_text(field, {});
  std::vector<RowError> errors;
  // Read with no mask as well, so that the mask meets values that it could not read.
  for (const Field& reading : {Field{.type = field.type}, field})
    write(Converter::from_text(reading, {})(given, errors), errors);
} catch (const UserError&) {
  return;
}

}  // namespace
}  // namespace samovar::engine

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size == 0) return -1;
  const std::string_view rest(data + 1, size - 1);
  const std::size_t end = rest.find('\n');
  if (end == std::string_view::npos || samovar::meta::find_invalid_utf8(rest)) return -1;
  samovar::engine::check(static_cast<unsigned char>(data[0]), rest.substr(0, end), rest.substr(end + 1));
  return 0;
}
