#include "engine/steps/text/fixed_columns.h"

#include <algorithm>
#include <optional>

#include "meta/error.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

Text part_of(Text text, std::size_t begin, std::size_t width) {
  return text.substr(std::min(begin, text.size()), width);
}

/// Nothing if the text does not fit.
std::optional<Text> recoded(Text text, meta::Recoder& recoder, Column& keeper) {
  std::string result;
  return recoder.recode(text, result) == meta::Recoder::Outcome::done ? std::optional(keeper.keep(result))
                                                                      : std::nullopt;
}

}  // namespace

Batch FixedColumns::cut_characters(const ColumnPtr& lines) const {
  std::vector<Column> columns;
  columns.reserve(places.size());
  while (columns.size() < places.size()) columns.emplace_back(Type::string, lines->size()).hold(lines);
  std::vector<std::size_t> starts;
  for (std::size_t row = 0; row < lines->size(); ++row) {
    const Text line = lines->values<Text>()[row];
    const bool is_plain = meta::is_ascii(line);
    starts.clear();
    for (std::size_t at = 0; !is_plain && at < line.size(); ++at) {
      if ((line[at] & 0xC0) != 0x80) starts.push_back(at);
    }
    const auto byte_of = [&](std::size_t character) {
      if (is_plain) return character;
      return character < starts.size() ? starts[character] : line.size();
    };
    for (std::size_t field = 0; field < places.size(); ++field) {
      const std::size_t begin = byte_of(places[field].begin);
      columns[field].values<Text>()[row] =
          part_of(line, begin, byte_of(places[field].begin + places[field].width) - begin);
    }
  }
  Batch batch{lines->size()};
  for (Column& column : columns) batch.add(std::move(column));
  return batch;
}

Batch FixedColumns::cut_bytes(const ColumnPtr& lines, const std::string& encoding,
                              std::vector<RowError>& errors) const {
  if (meta::Recoder::is_utf8(encoding)) return cut_undecoded(lines, encoding, errors);
  meta::Recoder encoder("UTF-8", encoding);
  Column records(Type::binary);
  for (const Text line : lines->values<Text>()) records.push(recoded(line, encoder, records).value());
  return cut_undecoded(share(std::move(records)), encoding, errors);
}

Batch FixedColumns::cut_undecoded(const ColumnPtr& records, const std::string& encoding,
                                  std::vector<RowError>& errors) const {
  std::optional<meta::Recoder> decoder;
  if (!meta::Recoder::is_utf8(encoding)) decoder.emplace(encoding, "UTF-8");
  Batch batch{records->size()};
  for (const Place& place : places) {
    Column column(Type::string, batch.rows);
    column.hold(records);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const Text bytes = part_of(records->values<Text>()[row], place.begin, place.width);
      const std::optional<Text> text = decoder ? recoded(bytes, *decoder, column) : bytes;
      if (text && (decoder || !meta::find_invalid_utf8(bytes))) {
        column.values<Text>()[row] = *text;
      } else {
        errors.push_back(
            {row, place.field, fmt::format("the bytes {:?} are not whole {} characters", bytes, encoding)});
      }
    }
    batch.add(std::move(column));
  }
  return batch;
}

}  // namespace samovar::engine
