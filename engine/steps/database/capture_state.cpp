#include "engine/steps/database/capture_state.h"

#include <array>

#include "engine/database/script.h"
#include "engine/runtime/session.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

constexpr std::string_view format_version = "1";
constexpr std::size_t longest_name = 255;

/// The operands of the statements on entries, and the fields of a noted entry.
enum Part : Slot { name_part, id_part, time_part, digest_part, keys_part, recalled_part };

Layout noted_layout() {
  return Layout({{"", Type::string},
                 {"", Type::string},
                 {"", Type::integer},
                 {"", Type::string},
                 {"", Type::string},
                 {"", Type::boolean}});
}

std::vector<Key> entry_keys() {
  return {{"capture_name", Comparator::equal, name_part}, {"row_id", Comparator::equal, id_part}};
}

std::optional<std::int64_t> number_in(const std::optional<std::string>& text) {
  return meta::parse_integer<std::int64_t>(text.value_or(""));
}

}  // namespace

CaptureState::CaptureState(Database& database, std::string table, std::string name, std::string settings,
                           StepContext& context)
    : database_(database),
      table_(std::move(table)),
      name_(std::move(name)),
      settings_(std::move(settings)),
      batch_rows_(context.batch_rows()),
      lookup_(database,
              RowStatement::select(database.sql(), table_,
                                   std::vector<std::string>{"changed_at", "digest", "key_values"}, entry_keys(), "", 1),
              1),
      noted_(noted_layout()),
      held_(noted_layout(), context.session().memory()) {
  if (name_.size() > longest_name) throw UserError("the capture's name has more than {} bytes", longest_name);
  try {
    if (!database_.has_table(table_)) create_table();
    read_mark();
  } catch (const SqlError& error) {
    throw UserError("the state table {}: {}", table_, error.what());
  }
}

/// Names in braces are spelled as the connection asks, and empty braces are the table.
Statement CaptureState::statement(std::string_view sql) const {
  std::string text;
  for (const std::string_view piece : meta::split(sql, '{')) {
    const std::size_t end = piece.find('}');
    if (end != std::string_view::npos) text += end == 0 ? table_ : database_.sql().name(piece.substr(0, end));
    text += piece.substr(end + 1);
  }
  return cut_at_marks(text, database_.sql().family());
}

SqlOutcome CaptureState::execute(std::string_view sql, std::initializer_list<SqlValue> values) {
  return database_.execute(statement(sql), values);
}

void CaptureState::create_table() {
  const SqlFamily family = database_.sql().family();
  const std::string_view number = family == SqlFamily::oracle ? "NUMBER(19)" : "BIGINT";
  const std::string sql = fmt::format(
      "CREATE TABLE {{}} ({{capture_name}} {}VARCHAR({}) NOT NULL, {{row_id}} VARCHAR(64) NOT NULL, {{changed_at}} {}, "
      "{{digest}} VARCHAR(64) NOT NULL, {{key_values}} VARCHAR(4000), {{format_version}} INTEGER, {{run_count}} {}, "
      "{{clock}} VARCHAR(16), PRIMARY KEY ({{capture_name}}, {{row_id}})){}",
      family == SqlFamily::sql_server ? "N" : "", longest_name, number, number,
      family == SqlFamily::mysql ? " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin" : "");
  const std::optional<std::string> refusal = database_.attempt([&] { execute(sql, {}); });
  // Another capture may have made it meanwhile.
  if (refusal && !database_.has_table(table_)) throw SqlError(*refusal, false);
}

void CaptureState::read_mark() {
  const std::array name = {SqlValue{Type::none, name_}};
  const std::vector<TextRow> rows =
      database_.ask(statement("SELECT {format_version}, {digest}, {run_count}, {changed_at}, {clock} FROM {} "
                              "WHERE {capture_name} = ? AND {row_id} = 'mark'"),
                    name);
  if (rows.empty()) return;
  const TextRow& row = rows.front();
  if (row[0] != format_version) {
    throw UserError("the state of '{}' in {} is of the format {}, which needs a later version of Samovar", name_,
                    table_, row[0].value_or(""));
  }
  if (row[1] != settings_) {
    throw UserError(
        "the state of '{}' in {} was made for another table or other columns. To capture all rows anew, "
        "delete its rows there or give the capture another name",
        name_, table_);
  }
  runs_ = number_in(row[2]).value_or(0);
  mark_ = {number_in(row[3]), row[4] == "number"};
}

std::vector<std::optional<CaptureState::Entry>> CaptureState::recall(std::span<const std::string> ids) {
  std::vector<std::optional<Entry>> entries(ids.size());
  if (runs_ == 0) return entries;
  BoundRows asked{2};
  for (const std::string& id : ids) asked.values.insert(asked.values.end(), {{Type::none, name_}, {Type::none, id}});
  Selection all(ids.size());
  std::iota(all.begin(), all.end(), 0);
  lookup_.look_ahead(asked, all);
  for (const std::uint32_t row : all) {
    const Answer* ahead = lookup_.ahead(row);
    if (const Answer answer = ahead != nullptr ? *ahead : lookup_.ask(asked.row(row))) {
      entries[row] = {number_in(answer->cells[0]), answer->cells[1].value_or(""), answer->cells[2].value_or("")};
    }
  }
  return entries;
}

void CaptureState::note(std::string_view id, const Entry& entry, bool was_recalled) {
  constexpr std::size_t longest_keys = 4000;
  if (entry.key_values.size() > longest_keys)
    throw UserError("a key is too long to be remembered: {} characters in hexadecimal is the limit", longest_keys);
  noted_[name_part].push_null();
  push_text(id, noted_[id_part]);
  entry.changed_at ? noted_[time_part].push(*entry.changed_at) : noted_[time_part].push_null();
  push_text(entry.digest, noted_[digest_part]);
  push_text(entry.key_values, noted_[keys_part]);
  noted_[recalled_part].push(static_cast<std::uint8_t>(was_recalled));
  noted_.end_row();
  if (noted_.rows() >= batch_rows_) held_.push(noted_.finish());
}

void CaptureState::save(const Mark& mark) {
  try {
    database_.use_transactions();
    save_mark(mark);
    save_entries(mark);
    database_.commit();
  } catch (const SqlError& error) {
    throw UserError("the mark is not advanced: the state table {}: {}", table_, error.what());
  }
}

void CaptureState::save_mark(const Mark& mark) {
  const std::string horizon_text = std::to_string(mark.horizon.value_or(0));
  const std::string runs = std::to_string(runs_);
  const SqlValue name{Type::none, name_};
  const SqlValue horizon{Type::integer, mark.horizon ? Cell(horizon_text) : std::nullopt};
  if (runs_ == 0) {
    execute(
        "INSERT INTO {} ({capture_name}, {row_id}, {digest}, {format_version}, {run_count}) VALUES (?, 'mark', ?, ?, "
        "0)",
        {name, {Type::none, settings_}, {Type::integer, format_version}});
    execute("DELETE FROM {} WHERE {capture_name} = ? AND {row_id} <> 'mark'", {name});
  }
  const SqlOutcome outcome = execute(
      "UPDATE {} SET {changed_at} = ?, {clock} = ?, {run_count} = {run_count} + 1 "
      "WHERE {capture_name} = ? AND {row_id} = 'mark' AND {run_count} = ?",
      {horizon, {Type::none, mark.is_number ? "number" : "time"}, name, {Type::integer, runs}});
  if (outcome.changed == 0)
    throw SqlError(fmt::format("another run of '{}' has ended since this one began", name_), true);
}

void CaptureState::save_entries(const Mark& mark) {
  const std::vector<Assignment> values = {{"capture_name", name_part},
                                          {"row_id", id_part},
                                          {"changed_at", time_part},
                                          {"digest", digest_part},
                                          {"key_values", keys_part}};
  WriteQueue inserts(database_, RowStatement::insert(database_.sql(), table_, values));
  WriteQueue updates(database_,
                     RowStatement::update(database_.sql(), table_, std::span(values).subspan(time_part), entry_keys()));
  const Layout layout = noted_layout();
  constexpr auto parts = std::to_array<std::size_t>({name_part, id_part, time_part, digest_part, keys_part});
  if (noted_.rows() > 0) held_.push(noted_.finish());
  while (const auto batch = held_.pop()) {
    BoundRows bound = database_.values().bind(*batch, layout, parts);
    const Column& times = (*batch)[time_part];
    for (std::size_t row = 0; row < batch->rows; ++row) {
      bound.values[row * bound.width + name_part].text = name_;
      if ((*batch)[recalled_part].values<std::uint8_t>()[row] != 0) {
        updates.add(bound.row(row));
      } else if (times.is_null(row) || times.values<std::int64_t>()[row] >= mark.horizon) {
        inserts.add(bound.row(row));
      }
    }
    inserts.flush();
    updates.flush();
  }
  if (!mark.horizon) return;
  execute("DELETE FROM {} WHERE {capture_name} = ? AND {changed_at} < ?",
          {{Type::none, name_}, {Type::integer, std::to_string(*mark.horizon)}});
}

}  // namespace samovar::engine
