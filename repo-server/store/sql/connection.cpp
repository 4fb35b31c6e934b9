#include "repo-server/store/sql/connection.h"

#include <algorithm>
#include <bit>

#include "meta/text.h"

namespace samovar::store {

std::int64_t Row::integer(std::size_t column) const {
  return is_null(column) ? 0 : meta::parse_integer<std::int64_t>(*cells[column]).value();
}

Rows Connection::query_in(std::string_view sql, std::span<const Value> list, std::initializer_list<Value> before) {
  constexpr std::size_t longest_part = 64;
  Rows rows;
  while (!list.empty()) {
    const std::span<const Value> part = list.first(std::min(list.size(), longest_part));
    list = list.subspan(part.size());
    // Repeating the last value up to a power of two keeps the number of prepared statements small.
    const std::size_t length = std::bit_ceil(part.size());
    std::vector<Value> parameters(before);
    parameters.insert(parameters.end(), part.begin(), part.end());
    parameters.resize(before.size() + length, part.back());
    std::string statement = std::string(sql) + " (?";
    for (std::size_t count = 1; count < length; ++count) statement += ",?";
    std::ranges::move(run(statement + ")", parameters), std::back_inserter(rows));
  }
  return rows;
}

}  // namespace samovar::store
