#include "engine/steps/files/cube_format.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "engine/value/calendar.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// By their numbers in the file. Number 7 is a serialised Java object, which Kettle cannot write either.
constexpr std::array types{Type::none,    Type::number,     Type::string, Type::date,   Type::boolean,
                           Type::integer, Type::big_number, Type::none,   Type::binary, Type::timestamp};
constexpr std::int32_t plain_storage = 0;
constexpr std::int32_t lazy_storage = 1;

template <typename Value>
void put(Value value, std::string& out) {
  auto bytes = std::bit_cast<std::array<char, sizeof(Value)>>(value);
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
  out.append(bytes.data(), bytes.size());
}

void put(std::string_view bytes, std::string& out) {
  if (bytes.size() > std::numeric_limits<std::int32_t>::max()) throw UserError("a value is too long for a cube file");
  put(static_cast<std::int32_t>(bytes.size()), out);
  out += bytes;
}

void put(const Decimal& value, std::string& out) { put(std::string_view(value.to_string()), out); }

void put(Timestamp value, std::string& out) {
  put(milliseconds_of(value), out);
  put(value.nanoseconds, out);
}

void put_setting(std::string_view text, std::string& out) {
  text.empty() ? put(std::int32_t{-1}, out) : put(text, out);
}

void put_field(const Field& field, std::string& out) {
  put(static_cast<std::int32_t>(std::ranges::find(types, field.type) - types.begin()), out);
  put(plain_storage, out);
  put_setting(field.name, out);
  put<std::int32_t>(field.length, out);
  put<std::int32_t>(field.precision, out);
  put_setting("", out);  // The step that made it.
  put_setting("", out);  // A comment.
  for (const std::string& text : {field.mask, field.decimal_symbol, field.grouping_symbol, field.currency_symbol}) {
    put_setting(text, out);
  }
  put(static_cast<std::int32_t>(field.trim), out);
  put(field.ignores_case, out);
  put_setting("en-US", out);  // A collator's language, that it is off, and its strength.
  put(true, out);
  put(std::int32_t{0}, out);
  put(field.descending, out);
  put(false, out);  // Padding.
  put(field.lenient_dates, out);
  put_setting(field.locale, out);
  put_setting(field.time_zone, out);
  put(field.lenient_numbers, out);
}

}  // namespace

std::string cube_header(const Layout& layout) {
  if (layout.size() > max_cube_fields) throw UserError("a cube file may have {} fields", max_cube_fields);
  std::string out;
  put(static_cast<std::int32_t>(layout.size()), out);
  for (const Field& field : layout) put_field(field, out);
  return out;
}

std::string cube_rows(const Batch& batch) {
  std::string out;
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (batch.columns.empty()) put(true, out);
    for (const ColumnPtr& column : batch.columns) {
      put(column->is_null(row), out);
      if (!column->is_null(row)) column->visit([&](auto values) { put(values[row], out); });
    }
  }
  return out;
}

void CubeReader::fail(std::string_view cause) const {
  if (row_ == 0) throw UserError("{} is no cube file of Kettle 8, or is damaged: {}", name_, cause);
  throw UserError("{}, row {}: {}", name_, row_, cause);
}

/// The buffer grows only as bytes arrive, so a false size costs no memory.
bool CubeReader::has(std::size_t size) {
  constexpr std::size_t piece_bytes = std::size_t{64} << 10;
  while (buffer_.size() - taken_ < size) {
    buffer_.erase(0, std::exchange(taken_, 0));
    const std::size_t before = buffer_.size();
    buffer_.resize(before + piece_bytes);
    buffer_.resize(before + bytes_->read(&buffer_[before], piece_bytes));
    if (buffer_.size() == before) return false;
  }
  return true;
}

std::string_view CubeReader::take(std::size_t size) {
  if (!has(size)) fail("the file is cut short");
  batch_bytes_ += size;
  return std::string_view(buffer_).substr(std::exchange(taken_, taken_ + size), size);
}

template <typename Value>
Value CubeReader::take() {
  std::array<char, sizeof(Value)> bytes{};
  take(bytes.size()).copy(bytes.data(), bytes.size());
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
  return std::bit_cast<Value>(bytes);
}

std::optional<std::string_view> CubeReader::take_bytes() {
  const auto size = take<std::int32_t>();
  return size < 0 ? std::nullopt : std::optional(take(size));
}

std::string_view CubeReader::take_text() {
  const std::string_view text = take_bytes().value_or("");
  if (meta::find_invalid_utf8(text)) fail("a text is not UTF-8");
  return text;
}

Field CubeReader::take_field(std::optional<Field>* stored_as) {
  Field field;
  const auto type = take<std::uint32_t>();
  if (type >= types.size()) fail(fmt::format("the type number {} is not supported", type));
  field.type = types[type];
  if (const auto storage = take<std::int32_t>(); storage == lazy_storage && stored_as != nullptr) {
    *stored_as = take_flag() ? take_field(nullptr) : Field{};
  } else if (storage != plain_storage) {
    fail(fmt::format("the storage type {} is not supported", storage));
  }
  field.name = take_text();
  field.length = take<std::int32_t>();
  field.precision = take<std::int32_t>();
  take_bytes();
  take_bytes();
  for (std::string* text : {&field.mask, &field.decimal_symbol, &field.grouping_symbol, &field.currency_symbol}) {
    *text = take_text();
  }
  const auto trim = take<std::uint32_t>();
  if (trim >= trim_choices.size()) fail("a field's description is malformed");
  field.trim = trim_choices[trim].value;
  field.ignores_case = take_flag();
  take_bytes();
  take(1 + sizeof(std::int32_t));
  field.descending = take_flag();
  take_flag();
  field.lenient_dates = take_flag();
  field.locale = take_text();
  field.time_zone = take_text();
  field.lenient_numbers = take_flag();
  return field;
}

CubeReader::CubeReader(std::unique_ptr<ByteSource> bytes, std::string name, const ValueOptions& options)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
  const auto count = take<std::uint32_t>();
  if (count > max_cube_fields) fail(fmt::format("it claims {} fields, and the limit is {}", count, max_cube_fields));
  std::vector<Field> fields(count);
  std::vector<Field> stored(count);
  from_lazy_text_.resize(count);
  for (std::size_t column = 0; column < count; ++column) {
    std::optional<Field> lazy;
    const Field& field = fields[column] = take_field(&lazy);
    stored[column].type = lazy && field.type != Type::binary ? Type::string : field.type;
    if (!lazy) continue;
    lazy->name = field.name;
    lazy->type = field.type;
    from_lazy_text_[column] = Converter::from_text(*lazy, options);
  }
  layout_ = Layout(std::move(fields));
  stored_ = Layout(std::move(stored));
}

void CubeReader::take_value(Column& column) {
  if (take_flag()) {
    column.push_null();
    return;
  }
  switch (column.type()) {
    case Type::number: column.push(take<double>()); break;
    case Type::string: column.push(column.keep(take_text())); break;
    case Type::binary: column.push(column.keep(take_bytes().value_or(""))); break;
    case Type::date:
    case Type::integer: column.push(take<std::int64_t>()); break;
    case Type::boolean: column.push(static_cast<std::uint8_t>(take_flag())); break;
    case Type::big_number: {
      std::optional<Decimal> value = Decimal::parse(take_text());
      if (!value) fail("a BigNumber is malformed");
      column.push(*std::move(value));
      break;
    }
    case Type::timestamp: {
      const Timestamp value{floor_divide(take<std::int64_t>(), 1000), take<std::int32_t>()};
      if (value.nanoseconds < 0 || value.nanoseconds > 999'999'999) fail("a Timestamp is malformed");
      column.push(value);
      break;
    }
    case Type::none: fail("a field without a type has a value");
  }
}

Batch CubeReader::read(std::size_t most_rows) {
  constexpr std::size_t most_bytes = std::size_t{8} << 20;
  const std::size_t rows_before = row_;
  BatchBuilder rows(stored_);
  for (batch_bytes_ = 0; rows.rows() < most_rows && batch_bytes_ < most_bytes && has(1); rows.end_row()) {
    ++row_;
    if (stored_.empty()) take_flag();
    for (std::size_t column = 0; column < stored_.size(); ++column) take_value(rows[column]);
  }
  Batch batch = rows.finish();
  std::vector<RowError> errors;
  for (std::size_t column = 0; column < stored_.size(); ++column) {
    if (const auto& convert = from_lazy_text_[column])
      batch.columns[column] = (*convert)(batch.columns[column], errors);
  }
  if (errors.empty()) return batch;
  const RowError& first = *std::ranges::min_element(errors, {}, &RowError::row);
  row_ = rows_before + first.row + 1;
  fail(fmt::format("field '{}': {}", first.field, first.message));
}

}  // namespace samovar::engine
