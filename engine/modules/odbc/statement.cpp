#include "engine/modules/odbc/statement.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "engine/text/utf16.h"
#include "meta/text.h"

namespace samovar::engine::odbc {
namespace {

/// The longest that Oracle and SQL Server both take without a type for large objects.
constexpr std::size_t longest_text = 4000;
constexpr std::size_t longest_bytes = 2000;
constexpr std::size_t most_digits = 38;

template <typename Value>
std::string bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Value>
Value from_bytes(std::string_view bytes) {
  Value value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// From `yyyy-mm-dd[ hh:mm:ss[.ffffff]]`.
SQL_TIMESTAMP_STRUCT time_of(std::string_view text) {
  if (text.find('-') != 4) throw SqlError(fmt::format("ODBC has no date {}", text), false);
  const auto part = [&](std::size_t at, std::size_t digits) {
    return at < text.size() ? meta::parse_integer<SQLUINTEGER>(text.substr(at, digits)).value_or(0) : 0;
  };
  const auto pair = [&](std::size_t at) { return static_cast<SQLUSMALLINT>(part(at, 2)); };
  return {static_cast<SQLSMALLINT>(part(0, 4)), pair(5), pair(8), pair(11), pair(14), pair(17), part(20, 6) * 1000};
}

std::string to_form(SQLSMALLINT form, std::string_view text) {
  switch (form) {
    case SQL_C_WCHAR: {
      const std::u16string wide = to_utf16(text);
      return {reinterpret_cast<const char*>(wide.data()), 2 * wide.size()};
    }
    case SQL_C_DOUBLE: {
      double number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      return bytes_of(number);
    }
    case SQL_C_SBIGINT: return bytes_of(meta::parse_integer<std::int64_t>(text).value_or(0));
    case SQL_C_BIT: return bytes_of(text == "1");
    case SQL_C_TYPE_TIMESTAMP: return bytes_of(time_of(text));
    default: return std::string(text);
  }
}

std::string from_form(SQLSMALLINT form, std::string_view bytes) {
  switch (form) {
    case SQL_C_WCHAR: return to_utf8({reinterpret_cast<const char16_t*>(bytes.data()), bytes.size() / 2});
    case SQL_C_DOUBLE: return fmt::format("{}", from_bytes<double>(bytes));
    case SQL_C_SBIGINT: return std::to_string(from_bytes<std::int64_t>(bytes));
    case SQL_C_BIT: return bytes.front() != 0 ? "1" : "0";
    case SQL_C_TYPE_TIMESTAMP: {
      const auto time = from_bytes<SQL_TIMESTAMP_STRUCT>(bytes);
      return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:09}", time.year, time.month, time.day, time.hour,
                         time.minute, time.second, time.fraction);
    }
    default: return std::string(bytes);
  }
}

/// 0 if values of this C type vary in size.
std::size_t size_of(SQLSMALLINT form) {
  switch (form) {
    case SQL_C_DOUBLE: return sizeof(double);
    case SQL_C_SBIGINT: return sizeof(std::int64_t);
    case SQL_C_BIT: return 1;
    case SQL_C_TYPE_TIMESTAMP: return sizeof(SQL_TIMESTAMP_STRUCT);
    default: return 0;
  }
}

/// How the values of one place are passed, and what the server is told that they are.
struct Declaration {
  SQLSMALLINT form = SQL_C_WCHAR;
  SQLSMALLINT type = SQL_WVARCHAR;
  SQLULEN size = 0;
  SQLSMALLINT scale = 0;
};

Declaration declare_decimals(std::span<const SqlValue> values) {
  std::size_t whole = 1;
  std::size_t scale = 0;
  for (const SqlValue& value : values) {
    const std::string_view text = value.text.value_or("");
    const std::size_t point = std::min(text.find('.'), text.size());
    whole = std::max(whole, point - (text.starts_with('-') ? 1 : 0));
    scale = std::max(scale, text.size() - std::min(point + 1, text.size()));
  }
  if (whole + scale > most_digits) return {SQL_C_CHAR, SQL_VARCHAR, whole + scale + 2};
  return {SQL_C_CHAR, SQL_DECIMAL, most_digits, static_cast<SQLSMALLINT>(scale)};
}

/// Sizes are the same from row to row where they can be, so that the server can reuse its plan.
Declaration declare(std::span<const SqlValue> values, Server server) {
  std::size_t longest = 0;
  for (const SqlValue& value : values) longest = std::max(longest, value.text.value_or("").size());
  switch (values.front().type) {
    // Oracle's driver has no 64-bit integers.
    case Type::integer:
      return server == Server::oracle ? declare_decimals(values) : Declaration{SQL_C_SBIGINT, SQL_BIGINT, 19};
    case Type::big_number: return declare_decimals(values);
    case Type::number: return {SQL_C_DOUBLE, SQL_DOUBLE, 15};
    case Type::boolean: return {SQL_C_BIT, SQL_BIT, 1};
    case Type::date: return {SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, 23, 3};
    case Type::timestamp: return {SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, 26, 6};
    case Type::binary:
      if (longest > longest_bytes) return {SQL_C_BINARY, SQL_LONGVARBINARY, longest};
      return {SQL_C_BINARY, SQL_VARBINARY, longest_bytes};
    default:
      if (longest > longest_text) return {SQL_C_WCHAR, SQL_WLONGVARCHAR, longest};
      // In Oracle, a national string would keep an index on an ordinary column from being used.
      if (server == Server::oracle) return {SQL_C_WCHAR, SQL_VARCHAR, longest_text};
      return {SQL_C_WCHAR, SQL_WVARCHAR, longest_text};
  }
}

struct Described {
  Field field;
  SQLSMALLINT form = SQL_C_CHAR;
};

Described describe(std::string name, SQLSMALLINT type, SQLULEN size, int scale, Server server) {
  constexpr SQLSMALLINT sql_server_time = -154;
  constexpr SQLULEN unbounded = 1U << 24;
  const int length = size > 0 && size < unbounded ? static_cast<int>(size) : -1;
  const auto integer = [&](int digits) { return Described{{std::move(name), Type::integer, digits, 0}}; };
  switch (type) {
    case SQL_BIT: return {{std::move(name), Type::boolean}, SQL_C_BIT};
    case SQL_TINYINT: return integer(2);
    case SQL_SMALLINT: return integer(4);
    case SQL_INTEGER: return integer(9);
    case SQL_BIGINT: return integer(15);
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      // That is what Oracle makes of INTEGER.
      if (server == Server::oracle && size == most_digits && scale == 0) return integer(length);
      return {length > 0 ? decimal_field(std::move(name), length, scale) : Field{std::move(name), Type::big_number}};
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
      // And this is what its driver makes of a bare NUMBER.
      if (server == Server::oracle && size >= most_digits) return {{std::move(name), Type::big_number}};
      return {{std::move(name), Type::number}, SQL_C_DOUBLE};
    case SQL_TYPE_DATE: return {{std::move(name), Type::date}, SQL_C_TYPE_TIMESTAMP};
    case SQL_TYPE_TIME:
    case sql_server_time: return {{std::move(name), Type::date}};
    case SQL_TYPE_TIMESTAMP: return {{std::move(name), Type::timestamp, scale}, SQL_C_TYPE_TIMESTAMP};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return {{std::move(name), Type::binary}, SQL_C_BINARY};
    case SQL_CHAR:
    case SQL_VARCHAR:
    case SQL_WCHAR:
    case SQL_WVARCHAR: return {{std::move(name), Type::string, length}, SQL_C_WCHAR};
    default: return {{std::move(name), Type::string}, SQL_C_WCHAR};
  }
}

}  // namespace

struct Parameters::Place {
  SQLSMALLINT form = 0;
  std::string buffer;  ///< One slot for each row.
  std::vector<SQLLEN> sizes;
};

Parameters::Parameters(const Handle& statement) : statement_(statement) {}

Parameters::Parameters(const Handle& statement, std::span<const SqlValue> values, std::size_t width)
    : Parameters(statement) {
  if (values.empty()) return;
  std::vector<SqlValue> column(values.size() / width);
  if (column.size() > 1) {
    statuses_.assign(column.size(), SQL_PARAM_SUCCESS);
    statement.check(SQLSetStmtAttr(statement.get(), SQL_ATTR_PARAMSET_SIZE, as_attribute(column.size()), 0));
    statement.check(SQLSetStmtAttr(statement.get(), SQL_ATTR_PARAM_STATUS_PTR, statuses_.data(), 0));
  }
  places_.reserve(width);
  for (std::size_t place = 0; place < width; ++place) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = values[row * width + place];
    bind(column, SQL_PARAM_INPUT);
  }
}

Parameters::Parameters(const Handle& statement, std::span<const SqlArgument> arguments) : Parameters(statement) {
  places_.reserve(arguments.size());
  for (const SqlArgument& argument : arguments) {
    const int direction = argument.goes_in ? SQL_PARAM_INPUT_OUTPUT : SQL_PARAM_OUTPUT;
    bind({&argument.value, 1}, static_cast<SQLSMALLINT>(argument.comes_out ? direction : SQL_PARAM_INPUT));
  }
}

Parameters::~Parameters() {
  SQLFreeStmt(statement_.get(), SQL_CLOSE);
  SQLFreeStmt(statement_.get(), SQL_RESET_PARAMS);
  if (statuses_.empty()) return;
  SQLSetStmtAttr(statement_.get(), SQL_ATTR_PARAMSET_SIZE, as_attribute(1), 0);
  SQLSetStmtAttr(statement_.get(), SQL_ATTR_PARAM_STATUS_PTR, nullptr, 0);
}

void Parameters::bind(std::span<const SqlValue> values, SQLSMALLINT direction) {
  Declaration declared = declare(values, statement_.server());
  const bool comes_out = direction != SQL_PARAM_INPUT;
  // A decimal's scale would cut what comes out, and text has none.
  if (comes_out && declared.form == SQL_C_CHAR) declared = {SQL_C_CHAR, SQL_VARCHAR, longest_text};

  Place& place = places_.emplace_back(Place{declared.form});
  std::vector<std::string> encoded(values.size());
  place.sizes.reserve(values.size());
  std::size_t slot = comes_out ? 2 * longest_text : 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row].text) encoded[row] = to_form(declared.form, *values[row].text);
    place.sizes.push_back(values[row].text ? std::ssize(encoded[row]) : SQL_NULL_DATA);
    slot = std::max(slot, encoded[row].size());
  }
  slot = size_of(declared.form) > 0 ? size_of(declared.form) : slot + sizeof(SQLWCHAR);
  place.buffer.resize(slot * values.size());
  for (std::size_t row = 0; row < values.size(); ++row) encoded[row].copy(&place.buffer[row * slot], slot);
  statement_.check(SQLBindParameter(statement_.get(), static_cast<SQLUSMALLINT>(places_.size()), direction,
                                    declared.form, declared.type, declared.size, declared.scale, place.buffer.data(),
                                    static_cast<SQLLEN>(slot), place.sizes.data()));
}

bool Parameters::has_failed_row() const {
  return std::ranges::any_of(
      statuses_, [](SQLUSMALLINT status) { return status == SQL_PARAM_ERROR || status == SQL_PARAM_UNUSED; });
}

std::optional<std::string> Parameters::output(std::size_t place) const {
  const auto& [form, buffer, sizes] = places_[place];
  if (sizes.front() == SQL_NULL_DATA) return std::nullopt;
  if (size_of(form) > 0) return from_form(form, buffer);
  if (sizes.front() < 0 || std::cmp_greater(sizes.front(), buffer.size() - sizeof(SQLWCHAR))) {
    throw SqlError(fmt::format("an argument that comes out is limited to {} characters", longest_text), false);
  }
  return from_form(form, std::string_view(buffer).substr(0, sizes.front()));
}

Columns::Columns(const Handle& statement) : statement_(statement) {
  SQLSMALLINT count = 0;
  statement.check(SQLNumResultCols(statement.get(), &count));
  texts_.resize(count);
  for (std::size_t column = 1; column <= texts_.size(); ++column) {
    std::u16string name(1024, u'\0');
    SQLSMALLINT name_size = 0;
    SQLSMALLINT type = 0;
    SQLULEN size = 0;
    SQLSMALLINT scale = 0;
    SQLSMALLINT nullable = 0;
    statement.check(SQLDescribeColW(statement.get(), static_cast<SQLUSMALLINT>(column), units_of(name),
                                    static_cast<SQLSMALLINT>(name.size()), &name_size, &type, &size, &scale,
                                    &nullable));
    name.resize(name.find(u'\0'));
    Described described = describe(to_utf8(name), type, size, scale, statement.server());
    fields_.push_back(std::move(described.field));
    forms_.push_back(described.form);
  }
}

/// False for a null.
template <typename Text>
bool Columns::read_in_pieces(std::size_t column, SQLSMALLINT form, Text& text) const {
  constexpr std::size_t unit = sizeof(typename Text::value_type);
  const std::size_t ending = form == SQL_C_BINARY ? 0 : 1;
  std::size_t filled = 0;
  for (std::size_t room = 256;; room *= 4) {
    text.resize(filled + room + ending);
    SQLLEN left = 0;
    statement_.check(SQLGetData(statement_.get(), static_cast<SQLUSMALLINT>(column + 1), form, &text[filled],
                                static_cast<SQLLEN>((room + ending) * unit), &left));
    if (left == SQL_NULL_DATA) return false;
    if (left != SQL_NO_TOTAL && std::cmp_less_equal(left, room * unit)) {
      text.resize(filled + static_cast<std::size_t>(left) / unit);
      return true;
    }
    // A driver may stop short of half a character.
    filled = ending == 0 ? filled + room : text.find(typename Text::value_type{}, filled + room - 1);
  }
}

Cell Columns::read(std::size_t column) {
  const SQLSMALLINT form = forms_[column];
  std::string& text = texts_[column];
  if (form == SQL_C_WCHAR) {
    if (!read_in_pieces(column, form, wide_)) return std::nullopt;
    return text = to_utf8(wide_);
  }
  if (size_of(form) == 0) return read_in_pieces(column, form, text) ? Cell(text) : std::nullopt;
  alignas(std::int64_t) std::array<char, sizeof(SQL_TIMESTAMP_STRUCT)> bytes{};
  SQLLEN size = 0;
  statement_.check(
      SQLGetData(statement_.get(), static_cast<SQLUSMALLINT>(column + 1), form, bytes.data(), bytes.size(), &size));
  if (size == SQL_NULL_DATA) return std::nullopt;
  return text = from_form(form, {bytes.data(), bytes.size()});
}

}  // namespace samovar::engine::odbc
