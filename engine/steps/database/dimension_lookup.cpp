#include <utility>

#include "engine/database/logged_run.h"
#include "engine/database/table_lookup.h"
#include "engine/runtime/scope.h"
#include "engine/steps/database/dimension_writer.h"
#include "engine/steps/database/table_columns.h"
#include "engine/value/calendar.h"

namespace samovar::engine {
namespace {

using Kind = TablePlan::Write::Kind;

/// What is done with an attribute. The first three take a field, and say what a change of it does.
enum class Upkeep { new_version, overwrite, punch_through, time_of_change, time_of_insert, time_of_update, is_last };

enum class Start { usual, system_date, start_of_run, null, field };

struct Settings : DimensionSettings {
  struct Attribute {
    std::string field;
    std::string column;
    std::string action;

    void declare(meta::Form& form) {
      form.text(field, {"name", "Field"});
      form.text(column, {"lookup", "Column"});
      form.text(
          action,
          {"update", "Insert, Update, Punch through, DateInsertedOrUpdated, DateInserted, DateUpdated or LastVersion"});
    }

    /// As in Kettle, an unknown word means the choice that loses nothing.
    Upkeep upkeep() const {
      constexpr auto choices = std::to_array<meta::Choice<Upkeep>>({
          {"Update", Upkeep::overwrite},
          {"Punch through", Upkeep::punch_through},
          {"Y", Upkeep::punch_through},
          {"DateInsertedOrUpdated", Upkeep::time_of_change},
          {"DateInserted", Upkeep::time_of_insert},
          {"DateUpdated", Upkeep::time_of_update},
          {"LastVersion", Upkeep::is_last},
          {"Date of last insert or update (without stream field as source)", Upkeep::time_of_change},
          {"Date of last insert (without stream field as source)", Upkeep::time_of_insert},
          {"Date of last update (without stream field as source)", Upkeep::time_of_update},
          {"Last version (without stream field as source)", Upkeep::is_last},
      });
      for (const auto& [code, value] : choices) {
        if (meta::equal_ignoring_ascii_case(code, action)) return value;
      }
      return Upkeep::new_version;
    }
  };

  bool updates = false;
  std::string date_field;
  std::string from_column;
  std::string to_column;
  std::vector<Attribute> attributes;
  std::string key_field;
  std::string version_column;
  int min_year = 1900;
  int max_year = 2199;
  int cache_size = -1;
  bool preloads = false;
  bool has_other_start = false;
  Start other_start = Start::usual;
  std::string start_field;

  void declare(meta::Form& form) {
    DimensionSettings::declare(form);
    form.flag(updates, {"update", "Update the dimension"});
    form.text(date_field,
              {"fields/date/name", "Field with the row's date", meta::Role::field, meta::Code{"date_name"}});
    form.text(from_column, {"fields/date/from", "Column with a version's start", meta::Code{"date_from"}});
    form.text(to_column, {"fields/date/to", "Column with a version's end", meta::Code{"date_to"}});
    form.list(attributes, {"fields/field", "Attributes", meta::Code{"field_"}});
    form.text(key_field,
              {"fields/return/rename", "Field for the key", meta::Role::new_field, meta::Code{"return_rename"}});
    form.text(version_column, {"fields/return/version", "Column with the version", meta::Code{"version_field"}});
    form.integer(min_year, {"min_year", "Year in which first versions start"});
    form.integer(max_year, {"max_year", "Year in which last versions end"});
    form.integer(cache_size, {"cache_size", "Most answers to remember when only looking up; 0 for all, -1 for none"});
    form.flag(preloads, {"preload_cache", "Load the whole table when only looking up"});
    form.flag(has_other_start, {"use_start_date_alternative", "Use another start date"});
    form.choice(other_start, {"start_date_alternative", "Which"},
                {{"none", Start::usual},
                 {"sysdate", Start::system_date},
                 {"trans_start", Start::start_of_run},
                 {"null", Start::null},
                 {"column_value", Start::field}});
    form.text(start_field, {"start_date_field_name", "Field with the start date", meta::Role::field});
    form.ignored({"useBatch", "Use batch updates"});
  }

  Start start() const { return has_other_start ? other_start : Start::usual; }

  /// The key of the row that stands for all that is unknown.
  int unknown_key(SqlFamily family) const {
    const bool counts_from_one = family == SqlFamily::mysql || family == SqlFamily::sqlite;
    return counts_from_one && creation == KeyCreation::auto_increment ? 1 : 0;
  }
};

/// One for all steps of a transformation.
struct RunStart {
  std::int64_t time = milliseconds_now();
};

/// How the version that is valid for a row is picked.
struct Validity {
  Validity(const Settings& settings, Operands& operands, StepContext& step) : context(step) {
    keys.reserve(settings.keys.size() + 2);
    for (const auto& [field, column] : settings.keys)
      keys.push_back({column, Comparator::equal, operands.field(field)});
    run_start = operands.date([this] { return start_time; });
    if (!settings.date_field.empty()) date_field = step.input().require(settings.date_field);
    date = date_field ? operands.converted(operands.field(settings.date_field), Type::date) : run_start;
    const bool may_be_null = settings.start() == Start::null || settings.other_start == Start::field;
    keys.push_back({settings.from_column, may_be_null ? Comparator::null_or_at_most : Comparator::at_most, date});
    keys.push_back({settings.to_column, Comparator::greater, date});

    for (std::size_t field = 0; field < step.input().size(); ++field) {
      step.output()[field].trim = Trim::none;
      step.output()[field].lazy = false;
    }
    const std::string& name = settings.key_field.empty() ? settings.technical_key : settings.key_field;
    step.output().add(step.value_options().new_field(name, Type::integer, 9, 0));
  }

  /// MySQL would round the start of a new version up, past the date for which it was made.
  void suit(SqlFamily family) {
    if (family == SqlFamily::mysql) start_time -= start_time % 1000;
  }

  RowError missing_date(std::size_t row) const { return {row, context.input()[*date_field].name, "the date is empty"}; }

  StepContext& context;
  std::int64_t start_time = context.shared<RunStart>("start for dimensions")->time;
  std::vector<Key> keys;  ///< The natural keys, and then two on the date.
  std::optional<std::size_t> date_field;
  Slot run_start = 0;
  Slot date = 0;
};

class DimensionReader final : public DatabaseStep {
 public:
  DimensionReader(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        settings_(settings),
        operands_(step),
        validity_(settings, operands_, step) {
    if (settings.technical_key.empty()) throw UserError("no technical key is given");
    if (!settings.attributes.empty()) step.learns_layout_when_opened();
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      if (!lookup_) prepare();
      TableLookup::Result result = lookup_->find(*batch);
      context().counters().input += result.lookups;
      for (std::size_t row = 0; validity_.date_field && row < batch->rows; ++row) {
        if ((*batch)[*validity_.date_field].is_null(row)) result.errors.push_back(validity_.missing_date(row));
      }
      if (!result.errors.empty()) streams.reject(*batch, std::ranges::min(result.errors, {}, &RowError::row));
      Column keys(Type::integer, batch->rows);
      const std::int64_t unknown = settings_.unknown_key(database().sql().family());
      std::ranges::transform(result.found, result.values[0].values<std::int64_t>(), keys.values<std::int64_t>().begin(),
                             [&](std::uint8_t is_found, std::int64_t key) { return is_found != 0 ? key : unknown; });
      result.values.columns.front() = share(std::move(keys));
      Batch joined = *batch;
      joined.add(result.values);
      streams.write(std::move(joined));
    }
  }

 private:
  void connected() override {
    validity_.suit(database().sql().family());
    plan_.table = database().table(context().expand(settings_.schema), context().expand(settings_.table));
    plan_.columns.push_back(settings_.technical_key);
    plan_.fields.add({settings_.technical_key, Type::integer});
    if (settings_.attributes.empty()) return;
    for (const Settings::Attribute& attribute : settings_.attributes) plan_.columns.push_back(attribute.column);
    const std::vector<Field> columns =
        require_columns(database(), plan_.table, spelled(database().sql(), plan_.columns));
    for (const Settings::Attribute& attribute : settings_.attributes) {
      const Field& column = columns[plan_.fields.size()];
      const Field field = context().value_options().new_field(attribute.field.empty() ? column.name : attribute.field,
                                                              column.type, column.length, column.precision);
      plan_.fields.add(field);
      context().output().add(field);
    }
  }

  void prepare() {
    plan_.keys = validity_.keys;
    plan_.most_answers = settings_.cache_size;
    if (settings_.cache_size >= 0) plan_.memory = TableLookup::Memory::answers;
    if (!settings_.version_column.empty()) {
      const SqlSpelling& sql = database().sql();
      plan_.order_by =
          fmt::format("{} DESC, {} DESC", sql.name(settings_.version_column), sql.name(settings_.technical_key));
    }
    if (settings_.preloads) {
      plan_.memory = TableLookup::Memory::table;
      convert_to_column_types(plan_.keys, operands_, database(), plan_.table);
    }
    lookup_.emplace(database(), plan_, operands_, context());
  }

  const Settings& settings_;
  Operands operands_;
  Validity validity_;
  TableLookup::Plan plan_;
  std::optional<TableLookup> lookup_;
};

class DimensionUpdater final : public DimensionWriter {
 public:
  DimensionUpdater(const Settings& settings, StepContext& step)
      : DimensionWriter(settings, "", step), settings_(settings), validity_(settings, operands, step) {
    plan.keys = validity_.keys;
    plan.read.push_back(settings.version_column);
    plan.highest_first = {settings.version_column, settings.technical_key};
    plan_dates();
    plan_writes();
  }

 private:
  /// An attribute that takes a field.
  struct Compared {
    Slot slot = 0;
    Upkeep upkeep = Upkeep::new_version;
  };

  struct UnknownRow {
    std::mutex mutex;
    bool is_there = false;
  };

  void plan_dates() {
    const TimeZone zone;
    const auto new_year = [&](std::int64_t year) { return zone.to_utc(day_of(year, 1, 1) * seconds_per_day) * 1000; };
    last_end_ = operands.constant(Type::date, new_year(std::int64_t{settings_.max_year} + 1) - 1);
    first_start_ = operands.constant(Type::date, new_year(settings_.min_year));
    later_start_ = earlier_end_ = validity_.date;
    switch (settings_.start()) {
      case Start::usual: break;
      case Start::system_date:
        first_start_ = validity_.date;
        earlier_end_ = now_;
        break;
      case Start::start_of_run:
        // As in Kettle, this is the start of the run's date range, which is in 1900 unless a log table gives one.
        first_start_ = later_start_ = operands.date([this] {
          const LoggedRun* record = context().scope().logged_run();
          return record != nullptr ? record->facts().range.start : DateRange::earliest;
        });
        earlier_end_ = validity_.run_start;
        break;
      case Start::null: first_start_ = later_start_ = earlier_end_ = operands.blank(Type::date); break;
      case Start::field:
        first_start_ = later_start_ = earlier_end_ =
            operands.converted(operands.field(settings_.start_field), Type::date);
        break;
    }
  }

  void plan_writes() {
    const std::vector<Key> natural(plan.keys.begin(), plan.keys.end() - 2);
    TablePlan::Write insert{
        Kind::insert,
        {{settings_.version_column, version_}, {settings_.from_column, start_}, {settings_.to_column, last_end_}}};
    TablePlan::Write close{Kind::update, {{settings_.to_column, earlier_end_}}, natural};
    close.keys->push_back({settings_.version_column, Comparator::equal, earlier_version_});
    TablePlan::Write overwrite{
        Kind::update, {}, std::vector(1, Key{settings_.technical_key, Comparator::equal, key_slot})};
    TablePlan::Write punch{Kind::update, {}, natural};
    for (const Key& key : natural) insert.values.push_back({key.column, key.slot});
    for (const Settings::Attribute& attribute : settings_.attributes) {
      const std::string& column = attribute.column;
      const Upkeep upkeep = attribute.upkeep();
      if (upkeep <= Upkeep::punch_through) {
        const Slot slot = operands.field(attribute.field);
        compared_.push_back({slot, upkeep});
        plan.read.push_back(column);
        insert.values.push_back({column, slot});
        overwrite.values.push_back({column, slot});
        if (upkeep == Upkeep::punch_through) punch.values.push_back({column, slot});
      } else if (upkeep == Upkeep::is_last) {
        insert.values.push_back({column, operands.constant(Type::boolean, std::uint8_t{1})});
        close.values.push_back({column, operands.constant(Type::boolean, std::uint8_t{0})});
      } else {
        if (upkeep != Upkeep::time_of_update) insert.values.push_back({column, now_});
        if (upkeep == Upkeep::time_of_insert) continue;
        close.values.push_back({column, now_});
        overwrite.values.push_back({column, validity_.date});
        punch.values.push_back({column, now_});
      }
    }
    plan.add(std::move(insert));
    close_ = plan.add(std::move(close));
    overwrite_ = plan.add(std::move(overwrite));
    punch_ = plan.add(std::move(punch));
  }

  /// The first copy to get here adds the unknown row, and the others wait.
  void begin(const std::string& table) override {
    const auto shared = context().shared<UnknownRow>(fmt::format("unknown row {} {}", connection_name(), table));
    const std::lock_guard lock(shared->mutex);
    if (std::exchange(shared->is_there, true)) return;
    const SqlSpelling& sql = database().sql();
    const std::string key = sql.name(settings_.technical_key);
    const std::string version = sql.name(settings_.version_column);
    const int unknown = settings_.unknown_key(sql.family());
    if (!database().ask(plain_statement(fmt::format("SELECT 1 FROM {} WHERE {} = {}", table, key, unknown))).empty())
      return;
    // An identity column takes no value, and so must start at 0.
    const bool is_identity = sql.family() == SqlFamily::sql_server && creation() == KeyCreation::auto_increment;
    database().execute(plain_statement(
        is_identity ? fmt::format("INSERT INTO {} ({}) VALUES (1)", table, version)
                    : fmt::format("INSERT INTO {} ({}, {}) VALUES ({}, 1)", table, key, version, unknown)));
    if (context().copies() > 1 || settings_.commit_size <= 0) commit();
  }

  void treat(KeyedTable& table, Outcome& outcome) override {
    if (!table.operands()[validity_.date].text) {
      outcome.error = validity_.missing_date(0);
      return;
    }
    const Found* found = table.find();
    ++outcome.counted.input;
    if (found == nullptr) return insert_version(table, 1, first_start_, outcome);

    const auto has_changed = [&](Upkeep upkeep) {
      constexpr std::size_t first_column = 2;
      for (std::size_t place = 0; place < compared_.size(); ++place) {
        const auto& [slot, own] = compared_[place];
        if (own == upkeep && table.differs(*found, first_column + place, slot)) return true;
      }
      return false;
    };
    const bool punches = has_changed(Upkeep::punch_through);
    outcome.result = whole_number(found->cells[0], settings_.technical_key);
    if (has_changed(Upkeep::new_version)) {
      const std::int64_t version = whole_number(found->cells[1], settings_.version_column);
      insert_version(table, version + 1, later_start_, outcome);
      table.set(earlier_version_, version);
      table.write(close_);
    } else if (punches || has_changed(Upkeep::overwrite)) {
      table.set(key_slot, *outcome.result);
      table.write(overwrite_);
      ++outcome.counted.updated;
    }
    if (!punches) return;
    table.write(punch_);
    ++outcome.counted.updated;
  }

  void insert_version(KeyedTable& table, std::int64_t version, Slot start, Outcome& outcome) {
    table.set(version_, version);
    table.copy(start, start_);
    outcome.result = insert(table, outcome);
  }

  void connected() override {
    DimensionWriter::connected();
    validity_.suit(database().sql().family());
  }

  Batch output(Batch passed, Column results) const override {
    passed.add(std::move(results));
    return passed;
  }

  const Settings& settings_;
  Validity validity_;
  Slot now_ = time_now();
  Slot version_ = operands.blank(Type::integer, 5);
  Slot earlier_version_ = operands.blank(Type::integer, 5);
  Slot start_ = operands.blank(Type::date);
  Slot first_start_ = 0;  ///< Of a key's first version,
  Slot later_start_ = 0;  ///< and of the others.
  Slot earlier_end_ = 0;  ///< Of the version that a new one follows.
  Slot last_end_ = 0;
  std::vector<Compared> compared_;
  std::size_t close_ = 0;
  std::size_t overwrite_ = 0;
  std::size_t punch_ = 0;
};

std::unique_ptr<Step> make(const Settings& settings, StepContext& context) {
  // A row's several statements could not be taken back alone.
  if (context.has_error_hop()) throw UserError("as in Kettle, this step cannot have an error hop");
  if (settings.updates) return std::make_unique<DimensionUpdater>(settings, context);
  return std::make_unique<DimensionReader>(settings, context);
}

meta::Effect effect_of(const meta::Element& step) {
  return step.flag_at("update") ? meta::Effect::other : meta::Effect::none;
}

const FactoryRegistration<Settings, make> registration({
    .id = "DimensionLookup",
    .label = "Dimension lookup/update",
    .category = "Databases",
    .summary = "Adds the technical key of the version of a slowly changing dimension that is valid for each row, and "
               "can keep the dimension up to date.",
    .effect = meta::Effect::other,
    .effect_of = effect_of,
});

}  // namespace
}  // namespace samovar::engine
