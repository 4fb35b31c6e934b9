#include "engine/scripts/script_columns.h"

#include <algorithm>
#include <bit>

#include "engine/value/calendar.h"
#include "engine/value/overlay.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using List = ScriptValue::List;

enum class Tag : std::uint8_t { number, null, text, unchanged };

constexpr std::int64_t largest_exact = (std::int64_t{1} << 53) - 1;
constexpr std::int32_t nanoseconds_per_millisecond = 1'000'000;

template <typename Item>
ScriptValue typed_array(const std::vector<Item>& items) {
  return ScriptValue::Bytes{{reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)}};
}

class Sender {
 public:
  explicit Sender(const Column& column) : column_(column), tags_(column.size(), Tag::number), offsets_(1) {}

  template <typename Value>
  ScriptValue operator()(std::span<const Value> values) {
    numbers_.resize(values.size());
    if (column_.type() == Type::string) latest_.resize(std::bit_ceil(2 * values.size()), no_row);
    offsets_.resize(values.size() + 1);
    for (row_ = 0; row_ < values.size(); ++row_) {
      if (column_.is_null(row_)) {
        tags_[row_] = Tag::null;
      } else if (!repeats(values)) {
        add(values[row_]);
      }
      offsets_[row_ + 1] = static_cast<std::int32_t>(used_);
    }
    text_.resize(used_);
    List parts(4);
    parts[0] = typed_array(tags_);
    parts[1] = typed_array(numbers_);
    parts[2] = typed_array(offsets_);
    parts[3] = std::move(text_);
    return parts;
  }

 private:
  /// A string that is made once is also flattened, hashed and collected once, which is most of its cost.
  template <typename Value>
  bool repeats(std::span<const Value> values) {
    if constexpr (std::is_same_v<Value, Text>) {
      if (latest_.empty()) return false;
      std::uint32_t& earlier = latest_[std::hash<Text>()(values[row_]) & (latest_.size() - 1)];
      if (earlier != no_row && values[earlier] == values[row_]) {
        numbers_[row_] = earlier;
        return true;
      }
      earlier = static_cast<std::uint32_t>(row_);
    }
    return false;
  }

  void add(double value) { numbers_[row_] = value; }
  void add(std::uint8_t flag) { numbers_[row_] = flag; }
  void add(std::int64_t value) {
    add(static_cast<double>(value));
    if (value > largest_exact || value < -largest_exact) add(Text(std::to_string(value)));
  }
  void add(const Decimal& value) {
    add(value.to_double());
    add(Text(value.to_string()));
  }
  void add(Timestamp time) {
    add(static_cast<double>(milliseconds_of(time)));
    if (const int rest = time.nanoseconds % nanoseconds_per_millisecond) add(Text(std::to_string(rest)));
  }
  void add(Text value) {
    tags_[row_] = Tag::text;
    // No character has more units than bytes.
    if (used_ + value.size() > text_.size()) text_.resize(2 * (used_ + value.size()));
    char16_t* units = text_.data() + used_;
    unsigned all_bits = 0;
    for (std::size_t at = 0; at < value.size(); ++at) all_bits |= units[at] = static_cast<unsigned char>(value[at]);
    const bool is_done = all_bits < 0x80 || column_.type() == Type::binary;
    used_ += is_done ? value.size() : to_utf16(value).copy(units, value.size());
  }

  const Column& column_;
  std::size_t row_ = 0;
  std::vector<Tag> tags_;
  std::vector<double> numbers_;
  std::vector<std::int32_t> offsets_;
  Selection latest_;  ///< By hash: the last row whose text was sent.
  std::u16string text_;
  std::size_t used_ = 0;  ///< Of `text_`.
};

Text keep_text(std::u16string_view units, Column& column) {
  char* bytes = column.allocate(units.size());
  unsigned all_bits = 0;
  for (std::size_t at = 0; at < units.size(); ++at) {
    all_bits |= units[at];
    bytes[at] = static_cast<char>(units[at]);
  }
  if (all_bits < 0x80 || column.type() == Type::binary) return {bytes, units.size()};
  column.release(units.size());
  return column.keep(to_utf8(units));
}

template <typename Value>
Value fitting(std::optional<Value> value, std::u16string_view text, Type type) {
  if (!value) throw UserError("{} is out of range for the type {}", to_utf8(text.substr(0, 100)), name_of(type));
  return *std::move(value);
}

std::string format_of(const Field& field) {
  return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}{0}{7}{0}{8}{0}{9}{0}{10}", '\0', name_of(field.type),
                     field.length, field.precision, field.mask, field.decimal_symbol, field.grouping_symbol,
                     field.currency_symbol, field.locale, field.time_zone, field.lenient_dates);
}

}  // namespace

ScriptValue column_for_script(const Column& column) { return column.visit(Sender(column)); }

ScriptValue batch_for_script(const Batch& batch, std::span<const std::uint8_t> wanted) {
  List columns(batch.columns.size());
  for (std::size_t field = 0; field < columns.size(); ++field) {
    if (wanted.empty() || wanted[field] != 0) columns[field] = column_for_script(batch[field]);
  }
  List parts{batch.rows};
  parts.emplace_back(std::move(columns));
  return parts;
}

ScriptValue layout_for_script(const Layout& layout) {
  List fields;
  for (const Field& field : layout) {
    fields.emplace_back(List{field.name, name_of(field.type), field.length, field.precision, format_of(field)});
  }
  return fields;
}

ScriptValue table_for_script(const Layout& layout, std::span<const Batch> batches) {
  List sent;
  for (const Batch& batch : batches) sent.push_back(batch_for_script(batch));
  List parts(2);
  parts[0] = layout_for_script(layout);
  parts[1] = std::move(sent);
  return parts;
}

Field field_of_format(Text format) {
  const std::vector<Text> parts = meta::split(format, '\0');
  if (parts.size() != 10) throw UserError("a format cannot hold the character NUL");
  const auto type = std::ranges::find(type_choices, parts[0], &meta::Choice<Type>::code);
  return {.type = type == type_choices.end() ? Type::none : type->value,
          .length = meta::parse_integer<int>(parts[1]).value_or(-1),
          .precision = meta::parse_integer<int>(parts[2]).value_or(-1),
          .mask = std::string(parts[3]),
          .decimal_symbol = std::string(parts[4]),
          .grouping_symbol = std::string(parts[5]),
          .currency_symbol = std::string(parts[6]),
          .locale = std::string(parts[7]),
          .time_zone = std::string(parts[8]),
          .lenient_dates = parts[9] == "true",
          .lenient_numbers = parts[9] == "true"};
}

void push_from_script(double number, std::u16string_view text, Column& column) {
  const auto whole = [&] { return ScriptValue(number).whole(); };
  switch (column.type()) {
    case Type::number: return column.push(number);
    case Type::boolean: return column.push(static_cast<std::uint8_t>(number != 0));
    case Type::date: return column.push(whole());
    case Type::integer:
      if (text.empty()) return column.push(static_cast<std::int64_t>(number));
      return column.push(fitting(meta::parse_integer<std::int64_t>(to_utf8(text)), text, Type::integer));
    case Type::big_number: return column.push(fitting(Decimal::parse(to_utf8(text)), text, Type::big_number));
    case Type::timestamp: {
      Timestamp time = timestamp_of(whole());
      time.nanoseconds += meta::parse_integer<std::int32_t>(to_utf8(text)).value_or(0);
      return column.push(time);
    }
    default: return column.push(keep_text(text, column));
  }
}

ColumnPtr column_from_script(const ScriptValue& sent, Type type, const ColumnPtr& base) {
  const std::span tags = items_of<Tag>(sent[0]);
  const std::span numbers = items_of<double>(sent[1]);
  const std::span offsets = items_of<std::int32_t>(sent[2]);
  const std::u16string_view text = sent[3].units();
  const auto text_at = [&](std::size_t row) { return text.substr(offsets[row], offsets[row + 1] - offsets[row]); };

  // Text is by far the commonest result, and is quicker to set than to push.
  Column column(type, type == Type::string ? tags.size() : 0);
  const std::span texts = type == Type::string ? column.values<Text>() : std::span<Text>();
  for (std::size_t row = 0; row < tags.size(); ++row) {
    const bool has_value = tags[row] == Tag::number || tags[row] == Tag::text;
    if (type == Type::string) {
      texts[row] = keep_text(text_at(row), column);
      column.nulls()[row] = static_cast<std::uint8_t>(!has_value);
    } else if (has_value) {
      push_from_script(numbers[row], text_at(row), column);
    } else {
      column.push_null();
    }
  }
  if (!base) return share(std::move(column));
  Selection changed(tags.size());
  for (std::uint32_t row = 0; row < tags.size(); ++row) changed[row] = tags[row] == Tag::unchanged ? no_row : row;
  return overlaid(base, column, changed);
}

}  // namespace samovar::engine
