#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/steps/database/dimension_writer.h"

/// What the two modes of Dimension lookup/update have in common.
namespace samovar::engine::dimension {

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

std::unique_ptr<Step> make_updater(const Settings& settings, StepContext& context);

}  // namespace samovar::engine::dimension
