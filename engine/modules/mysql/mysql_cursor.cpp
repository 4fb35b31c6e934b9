#include "engine/modules/mysql/mysql_cursor.h"

#include <algorithm>

namespace samovar::engine::mysql {
namespace {

Field field_of(const MYSQL_FIELD& column, const Options& options) {
  constexpr unsigned binary_charset = 63;
  const bool is_unsigned = (column.flags & UNSIGNED_FLAG) != 0;
  const int length = static_cast<int>(std::min<unsigned long>(column.length, 1U << 30));
  const auto scale = static_cast<int>(column.decimals);
  const auto integer = [&](int digits) { return Field{column.name, Type::integer, digits, 0}; };
  switch (column.type) {
    case MYSQL_TYPE_TINY:
      return length == 1 && options.tiny_is_boolean ? Field{column.name, Type::boolean} : integer(2);
    case MYSQL_TYPE_SHORT: return integer(4);
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG: return integer(9);
    case MYSQL_TYPE_LONGLONG: return is_unsigned ? Field{column.name, Type::big_number, 16, 0} : integer(15);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      // The length counts the sign and the point.
      return decimal_field(column.name, length - (is_unsigned ? 0 : 1) - (scale > 0 ? 1 : 0), scale);
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      return scale > 0 && scale < length ? decimal_field(column.name, length, scale) : Field{column.name, Type::number};
    case MYSQL_TYPE_BIT: return {column.name, length == 1 ? Type::boolean : Type::binary};
    case MYSQL_TYPE_YEAR: return options.year_is_date ? Field{column.name, Type::date} : integer(4);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE:
    case MYSQL_TYPE_TIME: return {column.name, Type::date};
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP: return {column.name, Type::timestamp, scale};
    case MYSQL_TYPE_NULL:
    case MYSQL_TYPE_JSON: return {column.name, Type::string};
    // Kettle takes no length from MySQL's text.
    default: return {column.name, column.charsetnr == binary_charset ? Type::binary : Type::string};
  }
}

}  // namespace

std::vector<Field> fields_of(MYSQL_RES* reply, const Options& options) {
  if (reply == nullptr) return {};
  const std::span columns(mysql_fetch_fields(reply), mysql_num_fields(reply));
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const MYSQL_FIELD& column : columns) fields.push_back(field_of(column, options));
  return fields;
}

MysqlCursor::MysqlCursor(MYSQL* connection, const Options& options, bool is_only)
    : connection_(connection),
      is_only_(is_only),
      zero_date_is_null_(options.zero_date_is_null),
      reply_(mysql_use_result(connection), mysql_free_result),
      fields_(fields_of(reply_.get(), options)) {
  if (!reply_ && mysql_field_count(connection) != 0) throw error_of(connection);
}

MysqlCursor::~MysqlCursor() {
  reply_.reset();
  if (is_only_) skip_further_replies(connection_);
}

bool MysqlCursor::next(std::span<Cell> row) {
  MYSQL_ROW texts = reply_ ? mysql_fetch_row(reply_.get()) : nullptr;
  if (texts == nullptr) {
    if (mysql_errno(connection_) != 0) throw error_of(connection_);
    reply_.reset();
    if (is_only_ && !skip_further_replies(connection_)) throw error_of(connection_);
    return false;
  }
  const unsigned long* sizes = mysql_fetch_lengths(reply_.get());
  for (std::size_t column = 0; column < row.size(); ++column) {
    row[column] = texts[column] == nullptr ? Cell() : Cell(std::string_view(texts[column], sizes[column]));
    if (!zero_date_is_null_) continue;
    const bool is_time = fields_[column].type == Type::date || fields_[column].type == Type::timestamp;
    if (is_time && row[column].value_or("").starts_with("0000-00-00")) row[column].reset();
  }
  return true;
}

}  // namespace samovar::engine::mysql
