#include "engine/steps/text/line_format.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "engine/value/java_text.h"
#include "engine/value/masks/digits.h"

namespace samovar::engine {
namespace {

/// Lengths count as in Java, where a character past U+FFFF is two.
std::string_view fitted(std::string_view text, std::size_t length, Column& keeper) {
  std::size_t units = 0;
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const auto byte = static_cast<unsigned char>(text[end]);
    const std::size_t more = (byte & 0xC0) == 0x80 ? 0 : 1 + static_cast<std::size_t>(byte >= 0xF0);
    if (units + more > length) break;
    units += more;
  }
  if (units == length) return text.substr(0, end);
  char* const padded = keeper.allocate(end + length - units);
  std::fill_n(padded + text.copy(padded, end), length - units, ' ');
  return {padded, end + length - units};
}

char* append(std::string_view text, char* at) {
  if (text.size() != 1) return at + text.copy(at, text.size());
  *at = text[0];
  return at + 1;
}

/// Copies the text, and says whether it may hold one of the `wanted` bytes. Overlapping words serve for any size, as
/// the end of a loop over bytes is hard for a processor to foresee.
[[gnu::always_inline]] inline bool copy_and_search(std::string_view text, char* to, const std::array<char, 4>& wanted) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  using Bytes = char __attribute__((vector_size(16)));
  const auto copy = [&]<typename Word>(Word /*width*/, std::size_t at) {
    const auto word = load_bytes<Word>(text.data() + at);
    std::memcpy(to + at, &word, sizeof word);
    return std::uint64_t{word};
  };
  const auto holds = [&](std::uint64_t first, std::uint64_t second) {
    const auto bytes = std::bit_cast<Bytes>(Words{first, second});
    const auto found =
        std::bit_cast<Words>((bytes == wanted[0]) | (bytes == wanted[1]) | (bytes == wanted[2]) | (bytes == wanted[3]));
    return (found[0] | found[1]) != 0;
  };
  const std::size_t size = text.size();
  if (size < 4) {
    const std::uint8_t byte{};
    return size > 0 && holds(copy(byte, 0) | copy(byte, size / 2) << 8, copy(byte, size - 1));
  }
  if (size < 8) return holds(copy(std::uint32_t{}, 0), copy(std::uint32_t{}, size - 4));
  const std::uint64_t word{};
  bool found = false;
  std::size_t at = 0;
  for (; at + 16 < size; at += 16) found |= holds(copy(word, at), copy(word, at + 8));
  return holds(copy(word, std::min(at, size - 8)), copy(word, size - 8)) || found;
}

}  // namespace

LineFormat::LineFormat(Style style, ValueOptions options)
    : style_(std::move(style)),
      options_(std::move(options)),
      encloses_any_(!style_.enclosure.empty() && (style_.encloses_when_needed || style_.encloses_strings)),
      encloses_line_breaks_(encloses_any_ && !style_.separator.empty() && !style_.line_end.empty()),
      may_need_enclosure_{style_.enclosure[0], style_.separator[0], '\r', '\n'} {}

void LineFormat::add(std::size_t column, const Field& field, std::string name, std::string null_text, bool pads_nulls) {
  const bool is_string = field.type == Type::string;
  items_.push_back(
      {column, std::move(name), Converter::to_text(style_.ignores_masks ? unformatted(field) : field, options_),
       std::move(null_text), is_string && !style_.ignores_masks ? field.length : -1, is_string, pads_nulls});
}

std::string LineFormat::header() const {
  std::string line;
  for (const Item& item : items_) {
    if (&item != &items_.front()) line += style_.separator;
    // Kettle does not double an enclosure inside a name.
    const bool enclose =
        (style_.encloses_string_names && item.is_string) || (style_.encloses_when_needed && needs_enclosure(item.name));
    line += enclose ? style_.enclosure + item.name + style_.enclosure : item.name;
  }
  return line + style_.line_end;
}

ColumnPtr LineFormat::text_of(const Item& item, const Batch& batch) const {
  const ColumnPtr& values = batch.columns[item.column];
  if (values->type() == Type::binary && item.null_text.empty()) return values;
  ColumnPtr text = style_.ignores_masks && has_java_text(values->type()) ? java_text(*values) : item.to_text(values);
  if (item.length < 0 && item.null_text.empty()) return text;

  Column shaped(Type::string, batch.rows);
  shaped.hold(text);
  const auto from = text->values<std::string_view>();
  const auto to = shaped.values<std::string_view>();
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const bool is_null = text->is_null(row) || (from[row].empty() && !options_.empty_string_differs_from_null);
    if (is_null && !item.null_text.empty()) {
      to[row] = item.null_text;
    } else {
      to[row] = item.length >= 0 && (!text->is_null(row) || item.pads_nulls) ? fitted(from[row], item.length, shaped)
                                                                             : from[row];
    }
  }
  return share(std::move(shaped));
}

bool LineFormat::needs_enclosure(std::string_view value) const {
  const auto holds = [&](std::string_view part) { return !part.empty() && value.find(part) != std::string_view::npos; };
  return holds(style_.separator) || holds(style_.enclosure) || (encloses_line_breaks_ && (holds("\n") || holds("\r")));
}

[[gnu::always_inline]] inline char* LineFormat::write(std::string_view value, bool enclose, char* at) const {
  // Copying first and looking on the way costs least, since few values need more.
  const bool suspect = copy_and_search(value, at, may_need_enclosure_) && encloses_any_;
  if (!(enclose && !value.empty() && !style_.enclosure.empty()) && !(suspect && needs_enclosure(value))) {
    return at + value.size();
  }
  return write_enclosed(value, at);
}

char* LineFormat::write_enclosed(std::string_view value, char* at) const {
  at = append(style_.enclosure, at);
  for (std::size_t mark = 0; (mark = value.find(style_.enclosure)) != std::string_view::npos;) {
    at = append(style_.enclosure, append(value.substr(0, mark + style_.enclosure.size()), at));
    value.remove_prefix(mark + style_.enclosure.size());
  }
  return append(style_.enclosure, append(value, at));
}

PackedRows LineFormat::lines(const Batch& batch) const {
  std::vector<ColumnPtr> texts;
  std::vector<const std::string_view*> values;
  const std::size_t marks =
      items_.size() * (style_.separator.size() + 2 * style_.enclosure.size()) + style_.line_end.size();
  std::vector<std::size_t> sizes(batch.rows);
  for (const Item& item : items_) {
    const std::span column = texts.emplace_back(text_of(item, batch))->values<std::string_view>();
    values.push_back(column.data());
    for (std::size_t row = 0; row < batch.rows; ++row) sizes[row] += column[row].size();
  }

  PackedRows lines;
  lines.bytes.resize(std::reduce(sizes.begin(), sizes.end()) + batch.rows * marks);
  lines.ends.resize(batch.rows);
  std::size_t end = 0;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (const std::size_t most = end + 2 * sizes[row] + marks; most > lines.bytes.size())
      lines.bytes.resize(most + most / 8);
    char* at = lines.bytes.data() + end;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (index > 0) at = append(style_.separator, at);
      at = write(values[index][row], style_.encloses_strings && items_[index].is_string, at);
    }
    lines.ends[row] = end = append(style_.line_end, at) - lines.bytes.data();
  }
  lines.bytes.resize(end);
  return lines;
}

std::optional<std::string> LineFormat::field_holding(const Batch& batch, std::string_view part) const {
  for (const Item& item : items_) {
    const ColumnPtr text = text_of(item, batch);
    const auto holds = [&](std::string_view value) { return value.find(part) != std::string_view::npos; };
    if (std::ranges::any_of(text->values<std::string_view>(), holds)) return item.name;
  }
  return std::nullopt;
}

}  // namespace samovar::engine
