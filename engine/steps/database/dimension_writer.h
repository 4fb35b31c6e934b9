#pragma once

#include <algorithm>
#include <deque>
#include <mutex>

#include "engine/database/keyed_writer.h"
#include "engine/database/script.h"
#include "engine/runtime/wall_clock.h"
#include "meta/text.h"

/// What Dimension lookup/update and Combination lookup/update share.
namespace samovar::engine {

enum class KeyCreation { table_maximum, auto_increment, sequence };

struct DimensionSettings {
  struct NaturalKey {
    std::string field;
    std::string column;

    void declare(meta::Form& form) {
      form.text(field, {"name", "Field", meta::Role::field});
      form.text(column, {"lookup", "Column", meta::Code{"lookup_key_field"}});
    }
  };

  std::string connection;
  std::string schema;
  std::string table;
  int commit_size = 0;
  std::vector<NaturalKey> keys;
  std::string technical_key;
  KeyCreation creation = KeyCreation::table_maximum;
  std::string sequence;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schema", "Schema"});
    form.text(table, {"table", "Table", meta::Role::table});
    form.integer(commit_size, {"commit", "Changes in each commit"});
    form.list(keys, {"fields/key", "Natural keys", meta::Code{"lookup_key_"}});
    form.text(technical_key, {"fields/return/name", "Technical key", meta::Role::new_field, meta::Code{"return_name"}});
    form.choice(creation, {"fields/return/creation_method", "Where new keys come from"},
                {{"tablemax", KeyCreation::table_maximum},
                 {"autoinc", KeyCreation::auto_increment},
                 {"sequence", KeyCreation::sequence}});
    form.ignored({"fields/return/use_autoinc", "Use auto-increment"});
    form.text(sequence, {"sequence", "Sequence"});
  }

  /// As in Kettle, a way that the database lacks gives way to the table's maximum.
  KeyCreation creation_on(SqlFamily family) const {
    const bool is_lacking = creation == KeyCreation::sequence
                                ? !has_sequences(family) && family != SqlFamily::generic
                                : family == SqlFamily::oracle || family == SqlFamily::redshift;
    return is_lacking ? KeyCreation::table_maximum : creation;
  }
};

/// A step that inserts rows with new technical keys. The first write of its plan is the insert, less the key.
class DimensionWriter : public KeyedWriter {
 public:
  std::optional<TableNeed> table_needed() const override {
    TableNeed need{destination.schema, destination.table};
    need.technical_key = settings_.technical_key;
    need.generates_key = settings_.creation == KeyCreation::auto_increment;
    if (settings_.creation == KeyCreation::sequence) need.sequence = context().expand(settings_.sequence);
    need.add(settings_.technical_key, {"", Type::integer, 10, 0});
    for (const TablePlan::Write& write : plan.writes) {
      for (const auto& [column, slot] : write.values) need.add(column, operands.layout()[slot]);
    }
    need.indexes = {{"tk", std::vector(1, settings_.technical_key), true}, {"lookup"}};
    for (const Key& key : plan.keys) {
      if (key.is_equality()) need.indexes.back().columns.push_back(key.column);
    }
    return need;
  }

 protected:
  DimensionWriter(const DimensionSettings& settings, const char* error_code, StepContext& step)
      : KeyedWriter(settings.connection,
                    {step.expand(settings.schema), step.expand(settings.table), settings.commit_size, error_code},
                    step),
        key_slot(operands.blank(Type::integer)),
        settings_(settings) {
    if (settings.technical_key.empty()) throw UserError("no technical key is given");
    plan.read.push_back(settings.technical_key);
  }

  void connected() override {
    TablePlan::Write& write = plan.writes.front();
    if (creation() == KeyCreation::auto_increment) {
      write.generated_key = settings_.technical_key;
    } else {
      write.values.push_back({settings_.technical_key, key_slot});
    }
  }

  KeyCreation creation() const { return settings_.creation_on(database().sql().family()); }

  /// A Date that is the time at which each batch is treated.
  Slot time_now() { return operands.date(milliseconds_now); }

  /// Gives the new row's key.
  std::int64_t insert(KeyedTable& table, Outcome& outcome) {
    std::int64_t key = 0;
    if (creation() == KeyCreation::auto_increment) {
      key = table.insert_for_key(0);
    } else {
      if (used_ == drawn_.size()) drawn_.push_back(draw_key(table.name()));
      table.set(key_slot, key = drawn_[used_++]);
      table.write(0);
    }
    ++outcome.counted.output;
    return key;
  }

  /// Rows that are tried again get the keys that were drawn for them.
  void settle(bool stands) override {
    if (stands) drawn_.erase(drawn_.begin(), drawn_.begin() + static_cast<std::ptrdiff_t>(used_));
    used_ = 0;
  }

  static std::int64_t whole_number(const std::optional<std::string>& text, std::string_view column) {
    const std::optional<Decimal> number = Decimal::parse(text.value_or(""));
    if (!number || !number->to_int64())
      throw UserError("'{}' in the column {} is no whole number", text.value_or(""), column);
    return *number->to_int64();
  }

  Slot key_slot;

 private:
  /// One for all steps that add to a table.
  struct Maximum {
    std::mutex mutex;
    std::optional<std::int64_t> key;
  };

  std::int64_t draw_key(const std::string& table) {
    const SqlSpelling& sql = database().sql();
    const auto ask = [&](const std::string& query) {
      return whole_number(database().ask(plain_statement(query)).at(0).at(0).value_or("0"), settings_.technical_key);
    };
    if (creation() == KeyCreation::sequence) {
      if (settings_.sequence.empty()) throw UserError("no sequence is given");
      return ask(
          sql.select(sql.next_value(database().table(destination.schema, context().expand(settings_.sequence)))));
    }
    const std::string column = sql.name(settings_.technical_key);
    if (!maximum_) {
      const std::int64_t found = ask(fmt::format("SELECT MAX({}) FROM {}", column, table));
      maximum_ =
          context().shared<Maximum>(meta::name_key(fmt::format("maximum {} {} {}", connection_name(), table, column)));
      const std::lock_guard lock(maximum_->mutex);
      maximum_->key = std::max(maximum_->key.value_or(found), found);
    }
    const std::lock_guard lock(maximum_->mutex);
    return ++*maximum_->key;
  }

  const DimensionSettings& settings_;
  std::shared_ptr<Maximum> maximum_;
  std::deque<std::int64_t> drawn_;
  std::size_t used_ = 0;
};

}  // namespace samovar::engine
