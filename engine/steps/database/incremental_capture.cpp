#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "engine/database/database_step.h"
#include "engine/database/script.h"
#include "engine/files/digest.h"
#include "engine/runtime/bookkeeper.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"
#include "engine/steps/database/capture_state.h"
#include "engine/steps/database/table_columns.h"
#include "engine/text/hex.h"
#include "engine/value/calendar.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  struct KeyColumn {
    std::string column;

    void declare(meta::Form& form) { form.text(column, {"column", "Column"}); }
  };

  std::string connection;
  std::string schema;
  std::string table;
  std::vector<KeyColumn> keys;
  std::string updated_column;
  std::string inserted_column;
  std::string deleted_column;
  std::string deleted_value;
  std::string identity_column;
  std::string overlap = "600";
  std::string operation_field = "operation";
  std::string state_connection;
  std::string state_schema;
  std::string state_table;
  std::string name;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schema", "Schema"});
    form.text(table, {"table", "Source table", meta::Role::table});
    form.list(keys, {"keys/key", "Key"});
    form.text(updated_column, {"updated_column", "Column with the time of the last change"});
    form.text(inserted_column, {"inserted_column", "Column with the time of the insert"});
    form.text(deleted_column, {"deleted_column", "Column that marks a row as deleted"});
    form.text(deleted_value, {"deleted_value", "Its value for a deleted row; by default any but null and false"});
    form.text(identity_column, {"identity_column", "Column that stays the same when the key changes"});
    form.text(overlap, {"overlap_seconds", "Seconds by which a commit may follow its timestamp"});
    form.text(operation_field, {"operation_field", "Field for the operation", meta::Role::new_field});
    form.text(state_connection,
              {"state_connection", "Connection of the state table, if another", meta::Role::connection});
    form.text(state_schema, {"state_schema", "Schema of the state table"});
    form.text(state_table, {"state_table", "State table"});
    form.text(name, {"capture_name", "Name in the state table; by default the transformation's and the step's"});
  }
};

constexpr std::int64_t micro = 1'000'000;

std::string sha256(std::string bytes) { return hex_digest("SHA256", *source_of(std::move(bytes))); }

bool is_time(Type type) { return type == Type::date || type == Type::timestamp; }

/// Microseconds since 1970. A time without a zone counts as UTC, so that the zone of a run changes nothing.
std::int64_t microseconds_in(std::string text, const std::string& column, const SqlValues& values) {
  constexpr std::size_t day_size = std::string_view("2000-01-01").size();
  if (text.ends_with('Z')) text.pop_back();
  if (text.size() == day_size) text += " 00:00:00";
  if (text.size() > day_size && text[day_size] == 'T') text[day_size] = ' ';
  const std::size_t offset = text.find_first_of("+-", day_size);
  if (offset == std::string::npos) text += "+00";
  if (offset != std::string::npos && text[offset - 1] == ' ') text.erase(offset - 1, 1);
  Column parsed(Type::timestamp);
  values.push(text, {column, Type::timestamp}, parsed);
  const Timestamp time = parsed.values<Timestamp>().front();
  return time.seconds * micro + time.nanoseconds / 1000;
}

class IncrementalCapture final : public DatabaseStep, public Bookkeeper {
 public:
  IncrementalCapture(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step), settings_(settings) {
    if (settings.table.empty()) throw CannotStart("no source table is given");
    if (settings.state_table.empty()) throw CannotStart("no state table is given");
    if (settings.keys.empty()) throw CannotStart("no key is given");
    if (settings.updated_column.empty()) throw CannotStart("no column with the time of the last change is given");
    if (step.copies() > 1) throw CannotStart("each copy would emit all changes, so there must be one");
    const auto overlap = meta::parse_integer<std::uint32_t>(meta::trimmed(step.expand(settings.overlap)));
    if (!overlap) throw CannotStart("the overlap '{}' is not a number of seconds", step.expand(settings.overlap));
    overlap_seconds_ = *overlap;
    step.output() = {};
    step.learns_layout_when_opened();
  }

  /// All is read before any row goes on. Deletes go first, since another row may have taken the key.
  void run(Streams& streams) override {
    Changes deletes(layout_, context());
    Changes others(layout_, context());
    try {
      read(deletes, others);
    } catch (const SqlError& error) {
      throw UserError("table {}: {}", table_, error.what());
    }
    for (Changes* changes : {&deletes, &others}) {
      while (auto batch = changes->held.pop()) streams.write(*std::move(batch));
      streams.write(changes->last.finish());
    }
    streams.flush();
    has_sent_all_ = true;
  }

  void record_success() override {
    if (!has_sent_all_) return;
    CaptureState::Mark mark{state_->mark().horizon, is_number_.value_or(false)};
    if (latest_) {
      // A timestamp in the future must not hide the changes that are made until then.
      const std::int64_t per_second = mark.is_number ? 1000 : micro;
      const std::int64_t present =
          (mark.is_number ? started_ : std::min(started_, TimeZone().to_local(started_))) * per_second;
      mark.horizon = std::max(mark.horizon, std::optional(std::min(*latest_, present) - overlap_seconds_ * per_second));
    }
    state_->save(mark);
  }

 private:
  using Entry = CaptureState::Entry;

  struct Changes {
    Changes(const Layout& layout, StepContext& context) : held(layout, context.session().memory()), last(layout) {}

    RowQueue held;
    BatchBuilder last;
  };

  void connected() override {
    table_ = database().table(context().expand(settings_.schema), context().expand(settings_.table));
    for (const Field& column : require_columns(database(), table_, std::vector<std::string>(1, "*"))) {
      layout_.add(context().value_options().new_field(column.name, column.type, column.length, column.precision));
    }
    find_columns();
    if (layout_.find(settings_.operation_field)) {
      throw UserError("the table {} has a column '{}': give the operation another field", table_,
                      settings_.operation_field);
    }
    layout_.add({settings_.operation_field, Type::string});
    context().output() = layout_;
    if (!only_looks()) open_state();
  }

  std::optional<std::size_t> column_named(const std::string& setting) const {
    if (setting.empty()) return std::nullopt;
    const std::string name = context().expand(setting);
    const std::optional<std::size_t> column = layout_.find(name);
    if (!column) throw UserError("the table {} has no column '{}'", table_, name);
    return column;
  }

  void find_columns() {
    all_columns_.resize(layout_.size());
    std::iota(all_columns_.begin(), all_columns_.end(), 0);
    for (const Settings::KeyColumn& key : settings_.keys) {
      if (key.column.empty()) throw UserError("a key names no column");
      keys_.push_back(*column_named(key.column));
    }
    const std::optional<std::size_t> identity = column_named(settings_.identity_column);
    identity_ = identity ? std::vector(1, *identity) : keys_;
    follows_keys_ = identity.has_value();
    inserted_ = column_named(settings_.inserted_column);
    deleted_ = column_named(settings_.deleted_column);
    stamps_.push_back(*column_named(settings_.updated_column));
    if (inserted_) stamps_.push_back(*inserted_);
    if (deleted_ && is_time(layout_[*deleted_].type)) stamps_.push_back(*deleted_);
  }

  void open_state() {
    const std::string& connection =
        settings_.state_connection.empty() ? settings_.connection : settings_.state_connection;
    // SQLite has one lock for the whole file, which the run's transaction may hold already.
    const bool shares =
        is_transactional() && database().sql().family() == SqlFamily::sqlite && connection == settings_.connection;
    if (!shares) {
      own_database_.emplace(find_connection(connection, context().scope(), context().session().repository()),
                            context().variables(), context().stop_token());
    }
    Database& holder = shares ? database() : *own_database_;
    std::string digested;
    for (const std::string& text :
         {settings_.table, settings_.updated_column, settings_.inserted_column, settings_.identity_column}) {
      append_fingerprint(meta::name_key(context().expand(text)), digested);
    }
    for (const std::size_t key : keys_) append_fingerprint(meta::name_key(layout_[key].name), digested);
    const std::string name = settings_.name.empty() ? fmt::format("{}/{}/{}", context().scope().definition().name(),
                                                                  context().name(), table_)
                                                    : context().expand(settings_.name);
    state_.emplace(holder,
                   holder.table(context().expand(settings_.state_schema), context().expand(settings_.state_table)),
                   name, sha256(std::move(digested)), context());
    if (state_->mark().horizon) is_number_ = state_->mark().is_number;
  }

  /// A bound that is no later than the horizon. The rows' own timestamps then decide.
  std::string lower_bound() const {
    const auto& [horizon, is_number] = state_->mark();
    if (is_number) return std::to_string(*horizon);
    const std::int64_t seconds = floor_divide(*horizon, micro);
    const SqlFamily family = database().sql().family();
    // SQLite compares text, in which a time of day may be written in several ways and zones.
    const bool is_text = family == SqlFamily::sqlite;
    const CivilDate date = date_of(floor_divide(seconds, seconds_per_day) - (is_text ? 1 : 0));
    const std::int64_t clock = floor_modulo(seconds, seconds_per_day);
    const std::string day = fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
    return is_text ? day
                   : fmt::format("{} {:02}:{:02}:{:02}{}", day, clock / 3600, clock / 60 % 60, clock % 60,
                                 family == SqlFamily::postgresql || family == SqlFamily::redshift ? "+00" : "");
  }

  Statement changes_query() const {
    // The server's own spelling of a name is exact, and so is quoted.
    const SqlFamily family = database().sql().family();
    const auto name = [&](std::size_t column) {
      const std::string& text = layout_[column].name;
      const bool folds = family == SqlFamily::postgresql || family == SqlFamily::oracle;
      return folds && text.find('"') == std::string::npos ? fmt::format("\"{}\"", text) : database().sql().name(text);
    };
    Statement query = plain_statement("SELECT * FROM " + table_);
    if (state_->mark().horizon) {
      query.pieces.back() += fmt::format(" WHERE {} IS NULL", name(stamps_.front()));
      if (inserted_) query.pieces.back() += fmt::format(" AND {} IS NULL", name(*inserted_));
      for (const std::size_t stamp : stamps_) {
        query.pieces.back() += fmt::format(" OR {} >= ", name(stamp));
        query.pieces.emplace_back();
      }
    }
    std::vector<std::string> order(identity_.size());
    std::ranges::transform(identity_, order.begin(), name);
    query.pieces.back() += " ORDER BY " + comma_list(order);
    return query;
  }

  void read(Changes& deletes, Changes& others) {
    started_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::seconds(1);
    const Statement statement = changes_query();
    const std::string bound = statement.places() > 0 ? lower_bound() : "";
    const Type time_type = database().sql().family() == SqlFamily::sqlite ? Type::none : Type::timestamp;
    const std::vector<SqlValue> values(statement.places(),
                                       {state_->mark().is_number ? Type::integer : time_type, bound});
    Query query(database(), statement, values, 0);
    if (query.fields().size() + 1 != layout_.size())
      throw SqlError("its columns have changed since the run began", true);
    constexpr std::size_t enough_bytes = std::size_t{4} << 20;
    std::string last_id;
    for (bool has_more = true; has_more;) {
      std::vector<TextRow> rows;
      std::vector<std::string> ids;
      for (std::size_t bytes = 0; rows.size() < context().batch_rows() && bytes < enough_bytes;) {
        const auto cells = query.next_cells();
        has_more = cells.has_value();
        if (!has_more) break;
        for (const Cell& cell : *cells) bytes += cell.value_or("").size();
        ids.push_back(id_of(rows.emplace_back(cells->begin(), cells->end())));
        if (std::exchange(last_id, ids.back()) != ids.back()) continue;
        throw UserError("two rows of {} have the same {}, such as '{:.60}'", table_, follows_keys_ ? "identity" : "key",
                        rows.back()[identity_.front()].value_or(""));
      }
      context().counters().input += std::ssize(rows);
      const std::vector<std::optional<Entry>> entries = state_->recall(ids);
      for (std::size_t row = 0; row < rows.size(); ++row) judge(rows[row], ids[row], entries[row], deletes, others);
    }
  }

  /// Times are taken as instants, since their text may depend on the zone of the run.
  std::string digest_of(const TextRow& row, std::span<const std::size_t> columns) const {
    std::string text;
    for (const std::size_t column : columns) {
      const bool is_instant =
          row[column] && is_time(layout_[column].type) && row[column]->find('-') < row[column]->find(':');
      append_fingerprint(is_instant
                             ? std::to_string(microseconds_in(*row[column], layout_[column].name, database().values()))
                             : row[column],
                         text);
    }
    return sha256(std::move(text));
  }

  std::string id_of(const TextRow& row) const { return digest_of(row, identity_); }

  std::optional<std::int64_t> stamp_in(const TextRow& row, std::size_t column) {
    if (!row[column] || row[column]->empty()) return std::nullopt;
    const auto number = meta::parse_integer<std::int64_t>(*row[column]);
    if (is_number_.value_or(number.has_value()) != number.has_value()) {
      throw UserError("the timestamps in {} are partly times and partly numbers, such as '{:.60}'", table_,
                      *row[column]);
    }
    is_number_ = number.has_value();
    return number ? *number : microseconds_in(*row[column], layout_[column].name, database().values());
  }

  bool is_deleted(const TextRow& row) const {
    if (!deleted_ || !row[*deleted_]) return false;
    const std::string_view text = meta::trimmed(*row[*deleted_]);
    if (!settings_.deleted_value.empty()) return text == deleted_value_;
    using namespace std::string_view_literals;
    constexpr std::array no = {""sv, "0"sv, "\0"sv, "f"sv, "false"sv, "n"sv, "no"sv};
    return std::ranges::none_of(no, [&](std::string_view word) { return meta::equal_ignoring_ascii_case(word, text); });
  }

  std::string key_values_of(const TextRow& row) const {
    std::string text;
    for (const std::size_t key : keys_) text += row[key] ? in_hex(*row[key]) + ',' : "-,";
    return text;
  }

  TextRow with_key(TextRow row, std::string_view key_values) const {
    const std::vector<std::string_view> parts = meta::split(key_values, ',');
    for (std::size_t part = 0; part < keys_.size(); ++part) {
      row[keys_[part]] = parts.at(part) == "-" ? std::nullopt : std::optional(from_hex(parts[part]));
    }
    return row;
  }

  void judge(const TextRow& row, const std::string& id, const std::optional<Entry>& before, Changes& deletes,
             Changes& others) {
    const std::optional<std::int64_t>& horizon = state_->mark().horizon;
    std::optional<std::int64_t> changed_at;
    for (const std::size_t column : stamps_) changed_at = std::max(changed_at, stamp_in(row, column));
    if (changed_at && changed_at < horizon) return;
    latest_ = std::max(latest_, changed_at);

    // A row that was inserted before the horizon has been sent, and so need not be remembered.
    const std::optional<std::int64_t> inserted_at =
        inserted_ && !follows_keys_ ? stamp_in(row, *inserted_) : std::nullopt;
    const bool was_sent = before ? !before->is_deleted() : inserted_at && inserted_at < horizon;
    Entry now{.digest = std::string(CaptureState::deleted)};
    if (!is_deleted(row)) {
      now = {inserted_at ? changed_at : std::nullopt, digest_of(row, all_columns_),
             follows_keys_ ? key_values_of(row) : ""};
    }
    if (before && before->digest == now.digest) return;
    state_->note(id, now, before.has_value());

    const bool has_moved = follows_keys_ && was_sent && before->key_values != now.key_values;
    if (has_moved) {
      emit(with_key(row, before->key_values), "delete", deletes);
    } else if (was_sent && now.is_deleted()) {
      emit(row, "delete", deletes);
    }
    if (!now.is_deleted()) emit(row, was_sent && !has_moved ? "update" : "insert", others);
  }

  void emit(const TextRow& row, std::string_view operation, Changes& changes) const {
    for (const std::size_t column : all_columns_)
      database().values().push(row[column], layout_[column], changes.last[column]);
    changes.last[row.size()].push(operation);
    changes.last.end_row();
    if (changes.last.rows() >= context().batch_rows()) changes.held.push(changes.last.finish());
  }

  const Settings& settings_;
  std::string deleted_value_ = context().expand(settings_.deleted_value);
  std::int64_t overlap_seconds_ = 0;
  std::string table_;
  Layout layout_;
  std::vector<std::size_t> all_columns_;
  std::vector<std::size_t> keys_;
  std::vector<std::size_t> identity_;  ///< What tells rows apart from run to run.
  bool follows_keys_ = false;
  std::vector<std::size_t> stamps_;  ///< A row has changed at the latest of these.
  std::optional<std::size_t> inserted_;
  std::optional<std::size_t> deleted_;
  std::optional<Database> own_database_;
  std::optional<CaptureState> state_;
  std::int64_t started_ = 0;  ///< In seconds.
  std::optional<bool> is_number_;
  std::optional<std::int64_t> latest_;
  bool has_sent_all_ = false;
};

const StepRegistration<IncrementalCapture, Settings> registration({
    .id = "IncrementalCapture",
    .label = "Incremental capture",
    .category = "Databases",
    .summary = "Reads the rows of a table that have changed since the last successful run, each with its operation: "
               "insert, update or delete.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
