#pragma once

#include <string>
#include <vector>

#include "meta/settings.h"

namespace samovar::engine {

/// Table output's settings. The bulk loaders below declare theirs in these terms.
struct TableOutputSettings {
  /// What MySQL does with a row whose key is taken. `ignore` also bends bad values to fit.
  enum class Duplicates { refuse, skip, ignore, replace };

  struct Mapping {
    std::string column;
    std::string field;
    bool is_day = false;  ///< A date is loaded without its time.

    void declare(meta::Form& form) {
      form.text(column, {"column_name", "Column"});
      form.text(field, {"stream_name", "Field", meta::Role::field});
    }
  };

  std::string connection;
  std::string schema;
  std::string table;
  std::string commit_size;
  bool truncates = false;
  bool ignores_errors = false;
  bool holds_rows = false;
  bool lists_fields = false;
  std::vector<Mapping> fields;
  bool is_partitioned = false;
  std::string date_field;
  bool by_day = false;
  bool by_month = false;
  bool has_table_field = false;
  std::string table_field;
  bool stores_table_field = false;
  bool returns_keys = false;
  std::string key_field;
  bool is_loader = false;
  std::string other_database;
  Duplicates duplicates = Duplicates::refuse;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schema", "Schema"});
    form.text(table, {"table", "Table", meta::Role::table});
    form.text(commit_size, {"commit", "Rows in each commit"});
    form.flag(truncates, {"truncate", "Empty the table first"});
    form.flag(ignores_errors, {"ignore_errors", "Ignore insert errors"});
    form.flag(holds_rows, {"use_batch", "Let rows wait for their commit"});
    form.flag(lists_fields, {"specify_fields", "Load only the listed fields"});
    form.list(fields, {"fields/field", "Fields"});
    form.flag(is_partitioned, {"partitioning_enabled", "Spread the rows over tables by date"});
    form.text(date_field, {"partitioning_field", "Field with the date", meta::Role::field});
    form.flag(by_day, {"partitioning_daily", "A table for each day"});
    form.flag(by_month, {"partitioning_monthly", "A table for each month"});
    form.flag(has_table_field, {"tablename_in_field", "A field names the table"});
    form.text(table_field, {"tablename_field", "Field with the table's name", meta::Role::field});
    form.flag(stores_table_field, {"tablename_in_table", "Load that field too"});
    form.flag(returns_keys, {"return_keys", "Return the generated key"});
    form.text(key_field, {"return_field", "Field for the key", meta::Role::new_field});
  }
};

/// A loader's `stream_name` is the column.
struct LoaderMapping : TableOutputSettings::Mapping {
  void declare_names(meta::Form& form) {
    form.text(column, {"stream_name", "Column"});
    form.text(field, {"field_name", "Field", meta::Role::field});
    if (field.empty()) field = column;
  }
};

/// What shapes only the text that Kettle sends to the server has no effect.
template <typename Item>
void declare_loader(TableOutputSettings& settings, meta::Form& form) {
  form.text(settings.connection, {"connection", "Connection", meta::Role::connection});
  form.text(settings.schema, {"schema", "Schema"});
  form.text(settings.table, {"table", "Table", meta::Role::table});
  std::vector<Item> items;
  form.list(items, {"mapping", "Fields"});
  form.ignored({"delimiter", "Delimiter"});
  form.ignored({"enclosure", "Enclosure"});
  settings.fields.assign(items.begin(), items.end());
  settings.is_loader = settings.lists_fields = true;
}

struct PostgresqlLoaderSettings : TableOutputSettings {
  struct Item : LoaderMapping {
    void declare(meta::Form& form) {
      declare_names(form);
      form.choice(is_day, {"date_mask", "Dates"}, {{"PASS THROUGH", false}, {"DATETIME", false}, {"DATE", true}});
    }
  };

  void declare(meta::Form& form) {
    declare_loader<Item>(*this, form);
    form.choice(truncates, {"load_action", "Load action"}, {{"INSERT", false}, {"TRUNCATE", true}});
    form.text(other_database, {"dbname_override", "Another database on that server"});
    form.ignored({"stop_on_error", "Stop on error"});
    form.ignored({"PsqlPath", "Path to psql"});
  }
};

struct MysqlLoaderSettings : TableOutputSettings {
  struct Item : LoaderMapping {
    void declare(meta::Form& form) {
      declare_names(form);
      form.choice(is_day, {"field_format_ok", "Format"},
                  {{"OK", false}, {"DATE", true}, {"TIMESTAMP", false}, {"NUMBER", false}, {"STRING_ESC", false}});
    }
  };

  void declare(meta::Form& form) {
    declare_loader<Item>(*this, form);
    form.text(commit_size, {"bulk_size", "Rows in each load"});
    bool replaces = false;
    bool ignores = false;
    bool is_local = false;
    form.flag(replaces, {"replace", "Replace rows with the same key"});
    form.flag(ignores, {"ignore", "Ignore rows with the same key, and bad values"});
    form.flag(is_local, {"local", "Local data, which skips rows with the same key"});
    if (is_local) duplicates = Duplicates::skip;
    if (ignores) duplicates = Duplicates::ignore;
    if (replaces) duplicates = Duplicates::replace;
    form.ignored({"fifo_file_name", "Named pipe"});
    form.ignored({"encoding", "Character set"});
    form.ignored({"escape_char", "Escape character"});
  }
};

}  // namespace samovar::engine
