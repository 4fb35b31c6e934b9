#include <utility>

#include "engine/database/logged_run.h"
#include "engine/runtime/scope.h"
#include "engine/steps/database/dimension_lookup.h"
#include "engine/value/calendar.h"

namespace samovar::engine::dimension {
namespace {

using Kind = TablePlan::Write::Kind;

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

}  // namespace

std::unique_ptr<Step> make_updater(const Settings& settings, StepContext& context) {
  return std::make_unique<DimensionUpdater>(settings, context);
}

}  // namespace samovar::engine::dimension
