#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/database/key_conditions.h"
#include "engine/database/operands.h"

/// What the steps that read a table ask about its columns.
namespace samovar::engine {

/// `table` and `columns` are as SQL spells them. Throws UserError, with the table's name, if the server refuses.
inline std::vector<Field> require_columns(Database& database, const std::string& table,
                                          std::span<const std::string> columns) {
  std::vector<Field> fields;
  const auto refusal = database.attempt([&] { fields = database.describe_columns(table, columns); });
  if (refusal) throw UserError("table {}: {}", table, *refusal);
  return fields;
}

/// Has each key compare values of its column's type.
inline void convert_to_column_types(std::span<Key> keys, Operands& operands, Database& database,
                                    const std::string& table) {
  std::vector<std::string> names;
  names.reserve(keys.size());
  for (const Key& key : keys) names.push_back(database.sql().name(key.column));
  const std::vector<Field> columns = require_columns(database, table, names);
  for (std::size_t place = 0; place < columns.size(); ++place) {
    Key& key = keys[place];
    if (key.has_operand()) key.slot = operands.converted(key.slot, columns[place].type);
    if (key.comparator == Comparator::between) key.upper_slot = operands.converted(key.upper_slot, columns[place].type);
  }
}

}  // namespace samovar::engine
