#include "engine/database/key_conditions.h"

#include <algorithm>
#include <array>

#include "engine/database/script.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

constexpr auto comparators = std::to_array<meta::Choice<Comparator>>({
    {"=", Comparator::equal},
    {"= ~NULL", Comparator::equal_or_both_null},
    {"<>", Comparator::unequal},
    {"<", Comparator::less},
    {"<=", Comparator::at_most},
    {">", Comparator::greater},
    {">=", Comparator::at_least},
    {"LIKE", Comparator::like},
    {"BETWEEN", Comparator::between},
    {"IS NULL", Comparator::is_null},
    {"IS NOT NULL", Comparator::is_not_null},
    {"!=", Comparator::unequal},
});

bool has_limit_clause(SqlFamily family) {
  return family != SqlFamily::oracle && family != SqlFamily::sql_server && family != SqlFamily::generic;
}

}  // namespace

void KeySetting::declare(meta::Form& form) {
  form.text(field, {"name", "Field", meta::Role::field});
  form.text(column, {"field", "Column"});
  form.choice(comparator, {"condition", "How the column compares with the field"}, comparators);
  form.text(upper_field, {"name2", "Field with the upper bound", meta::Role::field});
}

std::vector<Key> keys_of(std::span<const KeySetting> settings, Operands& operands) {
  std::vector<Key> keys;
  keys.reserve(settings.size());
  for (const KeySetting& setting : settings) {
    Key& key = keys.emplace_back(Key{setting.column, setting.comparator});
    if (key.has_operand()) key.slot = operands.field(setting.field);
    if (key.comparator == Comparator::between) key.upper_slot = operands.field(setting.upper_field);
  }
  return keys;
}

RowStatement RowStatement::select(const SqlSpelling& spelling, std::string_view table,
                                  std::span<const std::string> columns, std::span<const Key> keys,
                                  std::string_view order_by, int limit) {
  const std::string list = columns.empty() ? "1" : comma_list(spelled(spelling, columns));
  RowStatement made;
  made.sql = {RepeatedStatement::Verb::select, plain_statement(fmt::format("SELECT {} FROM {}", list, table))};
  made.add_conditions(spelling, keys);
  std::string& end = made.sql.tail.pieces.back();
  if (!order_by.empty()) end += fmt::format(" ORDER BY {}\n", order_by);
  // People put a limit of their own after the order.
  const std::string order = meta::name_key(order_by);
  const bool is_limited = order.find("limit ") != std::string::npos || order.find("fetch ") != std::string::npos;
  if (!is_limited && has_limit_clause(spelling.family())) end += fmt::format(" LIMIT {}", limit);
  return made;
}

RowStatement RowStatement::insert(const SqlSpelling& spelling, std::string_view table,
                                  std::span<const Assignment> values) {
  RowStatement made;
  made.inserts_into = InsertTarget{std::string(table)};
  for (const auto& [column, slot] : values) {
    made.inserts_into->columns.push_back(spelling.name(column));
    made.places_.push_back({slot});
  }
  made.sql.head = insert_statement(table, made.inserts_into->columns);
  return made;
}

RowStatement RowStatement::update(const SqlSpelling& spelling, std::string_view table,
                                  std::span<const Assignment> values, std::span<const Key> keys) {
  RowStatement made;
  made.sql = {RepeatedStatement::Verb::update, plain_statement(fmt::format("UPDATE {} SET ", table))};
  for (const auto& [column, slot] : values) {
    made.add_place(made.sql.head, fmt::format("{}{} = ", made.places_.empty() ? "" : ", ", spelling.name(column)),
                   {slot});
  }
  made.add_conditions(spelling, keys);
  return made;
}

RowStatement RowStatement::remove(const SqlSpelling& spelling, std::string_view table, std::span<const Key> keys) {
  RowStatement made;
  made.sql = {RepeatedStatement::Verb::remove, plain_statement(fmt::format("DELETE FROM {}", table))};
  made.add_conditions(spelling, keys);
  return made;
}

void RowStatement::add_place(Statement& part, std::string_view before, Place place) {
  part.pieces.back() += before;
  part.pieces.emplace_back();
  places_.push_back(place);
}

void RowStatement::add_conditions(const SqlSpelling& spelling, std::span<const Key> keys) {
  Statement& where = sql.tail;
  // Without keys this is no SQL, and so touches no row.
  where.pieces.back() += " WHERE ";
  for (const Key& key : keys) {
    const std::string column = spelling.name(key.column);
    where.pieces.back() += &key == keys.data() ? "(" : " AND (";
    if (key.comparator == Comparator::equal_or_both_null) {
      add_place(where, column + " = ", {key.slot});
      add_place(where, fmt::format(" OR {} IS NULL AND 1 = ", column), {key.slot, true});
      // Only a plan for the values at hand makes good use of an index.
      sql.verb = RepeatedStatement::Verb::other;
    } else if (key.comparator == Comparator::null_or_at_most) {
      add_place(where, fmt::format("{0} IS NULL OR {0} <= ", column), {key.slot});
    } else {
      const auto* sign = std::ranges::find(comparators, key.comparator, &meta::Choice<Comparator>::value);
      where.pieces.back() += fmt::format("{} {}", column, sign->code);
      if (key.has_operand()) add_place(where, " ", {key.slot});
      if (key.comparator == Comparator::between) add_place(where, " AND ", {key.upper_slot});
    }
    where.pieces.back() += ')';
  }
}

void RowStatement::add_values(std::span<const SqlValue> operands, std::vector<SqlValue>& values) const {
  for (const auto& [slot, only_tells_null] : places_) {
    values.push_back(only_tells_null ? SqlValue{Type::integer, operands[slot].text ? "0" : "1"} : operands[slot]);
  }
}

std::string RowStatement::fingerprint(std::span<const SqlValue> operands) const {
  std::string text;
  for (const Place& place : places_) append_fingerprint(operands[place.slot].text, text);
  return text;
}

void append_fingerprint(Cell cell, std::string& fingerprint) {
  if (cell) fingerprint += std::to_string(cell->size());
  fingerprint.append(":").append(cell.value_or(""));
}

std::vector<std::string> spelled(const SqlSpelling& spelling, std::span<const std::string> names) {
  std::vector<std::string> all(names.size());
  std::ranges::transform(names, all.begin(), [&](const std::string& name) { return spelling.name(name); });
  return all;
}

}  // namespace samovar::engine
