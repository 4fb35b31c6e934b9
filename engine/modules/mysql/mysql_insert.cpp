#include "engine/modules/mysql/mysql_insert.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "meta/text.h"

namespace samovar::engine::mysql {
namespace {

/// Makes a parameter that means what the value's literal does. False if there is none.
bool bind(const SqlValue& value, MYSQL_BIND& parameter, std::int64_t& integer) {
  constexpr std::size_t most_decimal_digits = 30;
  const std::string_view text = value.text.value_or("");
  parameter.buffer = const_cast<char*>(text.data());
  parameter.buffer_length = text.size();
  if (!value.text) {
    parameter.buffer_type = MYSQL_TYPE_NULL;
  } else if (value.type == Type::integer || value.type == Type::boolean) {
    const auto parsed = meta::parse_integer<std::int64_t>(text);
    parameter.buffer_type = MYSQL_TYPE_LONGLONG;
    parameter.buffer = &(integer = parsed.value_or(0));
    return parsed.has_value();
  } else if (is_numeric(value.type)) {
    parameter.buffer_type = MYSQL_TYPE_NEWDECIMAL;
    return text.size() <= most_decimal_digits && std::ranges::all_of(text, [](char byte) { return byte <= '9'; });
  } else {
    parameter.buffer_type = value.type == Type::binary ? MYSQL_TYPE_BLOB : MYSQL_TYPE_STRING;
  }
  return true;
}

/// Null if the server will not, as when it has all the prepared statements that it allows.
MYSQL_STMT* prepare(MYSQL* connection, const std::string& sql, PreparedInsert& prepared) {
  Prepared& statement = prepared.statement;
  if (prepared.sql == sql) return statement.get();
  prepared.sql = sql;
  statement.reset(mysql_stmt_init(connection));
  if (!statement) throw std::bad_alloc();
  if (mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) == 0) return statement.get();
  const Prepared refused = std::move(statement);
  if (error_of(refused.get()).is_fatal) throw error_of(refused.get());
  return nullptr;
}

/// `array_rows` is 0 for parameters that are no arrays.
void execute(MYSQL_STMT* statement, std::vector<MYSQL_BIND>& parameters, unsigned array_rows) {
  mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &array_rows);
  if (mysql_stmt_bind_param(statement, parameters.data()) != 0 || mysql_stmt_execute(statement) != 0) {
    throw error_of(statement);
  }
}

/// One column's values, as MariaDB's array binding takes them.
class ParameterArray {
 public:
  /// False if a value has no parameter, or one of another type than the rest.
  bool fill(std::span<const SqlValue> values, std::size_t column, std::size_t width, MYSQL_BIND& array) {
    const std::size_t rows = values.size() / width;
    integers_.resize(rows);
    texts_.resize(rows);
    sizes_.resize(rows);
    nulls_.resize(rows);
    std::optional<enum_field_types> type;
    MYSQL_BIND one{};
    for (std::size_t row = 0; row < rows; ++row) {
      const SqlValue& value = values[row * width + column];
      if (!bind(value, one, integers_[row])) return false;
      if (value.text && std::exchange(type, one.buffer_type).value_or(one.buffer_type) != one.buffer_type) return false;
      texts_[row] = one.buffer;
      sizes_[row] = one.buffer_length;
      nulls_[row] = value.text ? STMT_INDICATOR_NONE : STMT_INDICATOR_NULL;
    }
    array.buffer_type = type.value_or(MYSQL_TYPE_STRING);
    array.buffer =
        type == MYSQL_TYPE_LONGLONG ? static_cast<void*>(integers_.data()) : static_cast<void*>(texts_.data());
    array.length = sizes_.data();
    array.u.indicator = nulls_.data();
    return true;
  }

 private:
  std::vector<std::int64_t> integers_;
  std::vector<void*> texts_;
  std::vector<unsigned long> sizes_;
  std::vector<char> nulls_;
};

/// Reading an INSERT takes the server as long as running it, so rows go to one that is prepared: as arrays of values
/// for one row's places, or else in whole groups.
class MultiRowInsert final : public BulkInsert {
 public:
  MultiRowInsert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target,
                 std::function<bool()> ask_about_arrays)
      : connection_(connection),
        prepared_(prepared),
        start_(fmt::format("INSERT INTO {} ({}) VALUES ", target.table, comma_list(target.columns))),
        width_(target.columns.size()),
        // A power of two leaves no rows over in the parts that steps send.
        group_rows_(std::bit_floor(std::clamp<std::size_t>(2048 / width_, 1, 128))),
        ask_about_arrays_(std::move(ask_about_arrays)),
        arrays_(width_) {}

  void insert(std::span<const SqlValue> values) override {
    const std::size_t group = width_ * group_rows_;
    if (sql_.empty() && values.size() >= group) choose_statement();
    while (!values.empty()) {
      const auto part = takes_arrays_ ? first_packet(values) : values.first(std::min(group, values.size()));
      const bool is_in = takes_arrays_ ? insert_arrays(part) : part.size() == group && insert_group(part);
      if (!is_in) insert_spelled(part);
      values = values.subspan(part.size());
    }
  }

 private:
  void choose_statement() {
    takes_arrays_ = ask_about_arrays_();
    const std::string row = "(" + comma_list(std::vector<std::string>(width_, "?")) + ")";
    sql_ = start_ + comma_list(std::vector<std::string>(takes_arrays_ ? 1 : group_rows_, row));
  }

  /// At least one row.
  std::span<const SqlValue> first_packet(std::span<const SqlValue> values) const {
    constexpr std::size_t overhead = 4;
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < values.size() && bytes < enough_bytes; ++count)
      bytes += values[count].text.value_or("").size() + overhead;
    return values.first(std::max(width_, count - count % width_));
  }

  bool insert_arrays(std::span<const SqlValue> values) {
    parameters_.resize(width_);
    for (std::size_t column = 0; column < width_; ++column) {
      if (!arrays_[column].fill(values, column, width_, parameters_[column])) return false;
    }
    MYSQL_STMT* statement = prepare(connection_, sql_, prepared_);
    if (statement == nullptr) return false;
    execute(statement, parameters_, static_cast<unsigned>(values.size() / width_));
    return true;
  }

  bool insert_group(std::span<const SqlValue> values) {
    parameters_.resize(values.size());
    integers_.resize(values.size());
    std::size_t bytes = 0;
    for (std::size_t place = 0; place < values.size(); ++place) {
      if (!bind(values[place], parameters_[place], integers_[place])) return false;
      bytes += parameters_[place].buffer_length;
    }
    MYSQL_STMT* statement = bytes < enough_bytes ? prepare(connection_, sql_, prepared_) : nullptr;
    if (statement == nullptr) return false;
    execute(statement, parameters_, 0);
    return true;
  }

  void insert_spelled(std::span<const SqlValue> values) {
    std::string sql;
    for (std::size_t first = 0; first < values.size(); first += width_) {
      sql.append(sql.empty() ? std::string_view(start_) : ",") += '(';
      for (const SqlValue& value : values.subspan(first, width_)) {
        append_value(connection_, value, sql);
        sql += ',';
      }
      sql.back() = ')';
      if (sql.size() < enough_bytes && first + width_ < values.size()) continue;
      send(connection_, sql);
      sql.clear();
    }
  }

  MYSQL* connection_;
  PreparedInsert& prepared_;
  std::string start_;
  std::size_t width_;
  std::size_t group_rows_;
  std::function<bool()> ask_about_arrays_;
  bool takes_arrays_ = false;
  std::string sql_;  ///< To prepare, once there are enough rows for that to pay.
  std::vector<ParameterArray> arrays_;
  std::vector<MYSQL_BIND> parameters_;
  std::vector<std::int64_t> integers_;
};

}  // namespace

std::unique_ptr<BulkInsert> make_bulk_insert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target,
                                             std::function<bool()> takes_arrays) {
  return std::make_unique<MultiRowInsert>(connection, prepared, target, std::move(takes_arrays));
}

}  // namespace samovar::engine::mysql
