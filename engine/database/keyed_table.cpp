#include "engine/database/keyed_table.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "engine/database/script.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Kind = TablePlan::Write::Kind;

bool is_same_column(std::string_view left, std::string_view right) {
  const auto key = [](std::string_view name) {
    std::string text = meta::name_key(name);
    std::erase_if(text, [](char letter) { return letter == '"' || letter == '`'; });
    return text;
  };
  return key(left) == key(right);
}

std::optional<std::string> rough_time(std::string_view text, PlainTable::Equality equality) {
  const std::string_view wall_clock = text.substr(0, text.find_first_of("+-", text.find(' ')));
  // A fraction that is not kept may round up, even into the next day.
  if (equality != PlainTable::Equality::microsecond && wall_clock.find('.') != std::string::npos) return std::nullopt;
  return std::string(equality == PlainTable::Equality::day ? text.substr(0, text.find(' ')) : wall_clock);
}

/// A text that is the same for any two values that the column may take to be the same, before or after it stores
/// them. Nothing if that cannot be told of this value.
std::optional<std::string> rough_text(const SqlValue& value, const PlainTable::Column& column) {
  using enum PlainTable::Equality;
  if (!value.text) return column.fills_blanks ? std::nullopt : std::optional<std::string>("");
  const std::string_view given = *value.text;
  if (column.equality == integer) {
    // Other types may be compared as doubles.
    constexpr std::size_t exact_digits = 15;
    const auto number = meta::parse_integer<std::int64_t>(given);
    const bool is_exact = number && (value.type == Type::integer || given.size() <= exact_digits);
    return is_exact && (*number != 0 || !column.fills_blanks) ? std::optional(std::to_string(*number)) : std::nullopt;
  }
  if (column.equality == day || column.equality == second || column.equality == microsecond) {
    return value.type == Type::date || value.type == Type::timestamp ? rough_time(given, column.equality)
                                                                     : std::nullopt;
  }
  if (value.type != Type::none) return std::nullopt;
  // What is cut from a value that is too long is white space.
  std::string rough(given.substr(0, given.find_last_not_of(" \t\n\v\f\r") + 1));
  if (column.equality == text) return rough;
  if (std::ranges::any_of(rough, [](unsigned char byte) { return byte < ' ' || byte > '~'; })) return std::nullopt;
  if (column.equality == uuid) std::erase_if(rough, [](unsigned char byte) { return std::isxdigit(byte) == 0; });
  for (char& letter : rough) letter = static_cast<char>(std::tolower(letter));
  return rough;
}

/// As which type a column and a field are compared, when their texts differ.
Type comparison_type(Type column, Type field) {
  if (column == Type::boolean || field == Type::boolean) return Type::boolean;
  return column == Type::integer && is_numeric(field) ? field : column;
}

bool is_true(std::string_view text) {
  using namespace std::string_view_literals;
  return !text.empty() && "fFnN0\0"sv.find(text.front()) == std::string_view::npos;
}

std::string order_of(const SqlSpelling& spelling, std::span<const std::string> highest_first) {
  std::vector<std::string> terms = spelled(spelling, highest_first);
  for (std::string& term : terms) term += " DESC";
  return comma_list(terms);
}

}  // namespace

KeyedTable::KeyedTable(Database& database, std::string name, const TablePlan& plan, bool goes_on_after_errors)
    : database_(database),
      name_(std::move(name)),
      plan_(plan),
      is_in_turn_(examine(goes_on_after_errors)),
      lookup_(database,
              RowStatement::select(database.sql(), name_, plan.read, plan.keys,
                                   order_of(database.sql(), plan.highest_first), 1),
              1) {
  queues_.reserve(plan.writes.size());
  for (const TablePlan::Write& each : plan.writes) {
    RowStatement statement = statement_for(each);
    if (is_in_turn_[queues_.size()]) statement.sql.verb = RepeatedStatement::Verb::other;
    queues_.emplace_back(database, std::move(statement));
  }
}

RowStatement KeyedTable::statement_for(const TablePlan::Write& write) const {
  const SqlSpelling& spelling = database_.sql();
  const std::vector<Key>& keys = write.keys ? *write.keys : plan_.keys;
  if (write.kind == Kind::remove) return RowStatement::remove(spelling, name_, keys);
  if (write.kind == Kind::update) return RowStatement::update(spelling, name_, write.values, keys);
  RowStatement insert = RowStatement::insert(spelling, name_, write.values);
  if (!write.generated_key.empty() && spelling.family() == SqlFamily::postgresql) {
    insert.sql.tail = plain_statement(" RETURNING " + spelling.name(write.generated_key));
  }
  return insert;
}

bool KeyedTable::is_kept_by_writes(const Key& key) const {
  return std::ranges::all_of(plan_.writes, [&](const TablePlan::Write& write) {
    const auto given = std::ranges::find_if(
        write.values, [&](const Assignment& value) { return is_same_column(value.column, key.column); });
    return given == write.values.end() ? write.kind != Kind::insert : given->slot == key.slot;
  });
}

std::vector<bool> KeyedTable::examine(bool goes_on_after_errors) {
  std::vector<bool> in_turn(plan_.writes.size());
  std::vector<const Key*> kept;
  InsertTarget asked{name_, {}, false};
  for (const Key& key : plan_.keys) {
    if (!key.is_equality() || !is_kept_by_writes(key)) continue;
    kept.push_back(&key);
    asked.columns.push_back(database_.sql().name(key.column));
  }
  std::vector<std::size_t> changed_by;
  for (std::size_t which = 0; which < plan_.writes.size(); ++which) {
    const TablePlan::Write& write = plan_.writes[which];
    // Only inserts draw on sequences.
    asked.goes_on_after_errors = asked.goes_on_after_errors || (goes_on_after_errors && write.kind == Kind::insert);
    for (const Assignment& value : write.values) {
      const auto is_it = [&](const Key* key) { return is_same_column(key->column, value.column); };
      if (write.kind != Kind::update || std::ranges::any_of(kept, is_it)) continue;
      changed_by.push_back(which);
      asked.columns.push_back(database_.sql().name(value.column));
    }
  }
  const std::optional<PlainTable> table = kept.empty() ? std::nullopt : database_.plain_table(asked);
  if (!table) return in_turn;

  for (std::size_t changed = 0; changed < changed_by.size(); ++changed) {
    if (table->columns[kept.size() + changed].is_unique) in_turn[changed_by[changed]] = true;
  }
  const bool removes = std::ranges::count(plan_.writes, Kind::remove, &TablePlan::Write::kind) > 0;
  if (table->cascades && (removes || std::ranges::count(in_turn, true) > 0)) return in_turn;
  for (std::size_t key = 0; key < kept.size(); ++key) {
    const PlainTable::Column& column = table->columns[key];
    if (column.equality != PlainTable::Equality::unknown) identity_.push_back({kept[key]->slot, column});
  }
  return in_turn;
}

void KeyedTable::look_ahead(const BoundRows& operands, const Selection& rows) {
  written_.clear();
  has_written_anywhere_ = false;
  if (!identity_.empty()) lookup_.look_ahead(operands, rows);
}

std::optional<std::string> KeyedTable::identity_of_row() const {
  if (identity_.empty()) return std::nullopt;
  std::string identity;
  for (const auto& [slot, column] : identity_) {
    const std::optional<std::string> rough = rough_text(operands_[slot], column);
    if (!rough) return std::nullopt;
    append_fingerprint(*rough, identity);
  }
  return identity;
}

void KeyedTable::begin_row(const BoundRows& operands, std::size_t row, bool may_wait) {
  row_ = row;
  operands_.assign(operands.row(row).begin(), operands.row(row).end());
  writes_ = 0;
  row_identity_ = identity_of_row();
  may_wait_ = may_wait && row_identity_;
  const auto earlier = row_identity_ ? written_.find(*row_identity_) : written_.end();
  is_stale_ = has_written_anywhere_ || (row_identity_ ? earlier != written_.end() : !written_.empty());
  if (!row_identity_ || (earlier != written_.end() && earlier->second == flushes_)) flush();
}

void KeyedTable::flush() {
  for (WriteQueue& queue : queues_) queue.flush();
  waiting_in_turn_.reset();
  ++flushes_;
}

void KeyedTable::forget() {
  for (WriteQueue& queue : queues_) queue.clear();
  waiting_in_turn_.reset();
}

void KeyedTable::set(Slot slot, std::int64_t value) { operands_[slot].text = filled_[slot] = std::to_string(value); }

const Found* KeyedTable::find() {
  if (plan_.keys.empty()) throw UserError("no key is given");
  const Answer* answer = is_stale_ ? nullptr : lookup_.ahead(row_);
  if (answer == nullptr) answer = &(answer_ = lookup_.ask(operands_));
  return *answer ? &**answer : nullptr;
}

bool KeyedTable::differs(const Found& found, std::size_t column, Slot slot) {
  const std::optional<std::string>& stored = found.cells[column];
  const auto& [field_type, given] = operands_[slot];
  if (!stored) return given.has_value();
  // Unless the run tells them apart, empty text is bound and read as null.
  if (!given) return !stored->empty() || field_type == Type::binary || database_.keeps_empty_text();
  if (*stored == *given) return false;

  // SQLite's columns have no types.
  Type type = is_numeric(field_type) ? field_type : Type::string;
  if (database_.sql().family() != SqlFamily::sqlite) {
    if (read_fields_.empty()) read_fields_ = database_.describe_columns(name_, spelled(database_.sql(), plan_.read));
    type = comparison_type(read_fields_[column].type, field_type);
  }
  if (type == Type::boolean) return is_true(*stored) != is_true(*given);
  if (type == Type::string || type == Type::binary) return true;
  Column both(type);
  try {
    for (const std::string_view text : {std::string_view(*stored), *given})
      database_.values().push(text, {"", type}, both);
  } catch (const UserError&) {
    return true;  // The server will say whether the value can be written.
  }
  return both.is_null(0) != both.is_null(1) || both.visit([](auto values) { return values[0] != values[1]; });
}

void KeyedTable::note_write() {
  ++writes_;
  if (row_identity_) {
    written_[*row_identity_] = flushes_;
  } else {
    has_written_anywhere_ = true;
  }
}

void KeyedTable::write(std::size_t which) {
  const TablePlan::Write& planned = plan_.writes[which];
  if (planned.kind != Kind::insert && !planned.keys && plan_.keys.empty()) throw UserError("no key is given");
  if (may_wait_ && is_in_turn_[which]) {
    if (waiting_in_turn_.value_or(which) != which) flush();
    waiting_in_turn_ = which;
  }
  note_write();
  if (may_wait_) {
    queues_[which].add(operands_);
  } else {
    queues_[which].write_now(operands_);
  }
}

std::int64_t KeyedTable::insert_for_key(std::size_t which) {
  note_write();
  // Going before the updates that wait, it can only be refused more often, and is then tried again in its turn.
  std::optional<std::int64_t> key = queues_[which].write_now(operands_).key;
  if (!key && database_.sql().family() == SqlFamily::sql_server) {
    key =
        meta::parse_integer<std::int64_t>(database_.ask(plain_statement("SELECT @@IDENTITY")).at(0).at(0).value_or(""));
  }
  if (!key) throw UserError("the table {} generates no key in {}", name_, plan_.writes[which].generated_key);
  return *key;
}

}  // namespace samovar::engine
