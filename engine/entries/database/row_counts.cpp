#include <algorithm>

#include "engine/database/script.h"
#include "engine/entries/database/database_entry.h"
#include "engine/runtime/wall_clock.h"
#include "engine/value/conversion.h"
#include "meta/text.h"

/// The entries that compare how many rows a table or a query has with a number.
namespace samovar::engine {
namespace {

using Comparison = bool (*)(std::int64_t, std::int64_t);

template <typename Compare>
bool compare(std::int64_t rows, std::int64_t number) {
  return Compare()(rows, number);
}

constexpr auto comparisons = std::to_array<meta::Choice<Comparison>>({
    {"rows_count_equal", compare<std::equal_to<>>},
    {"rows_count_different", compare<std::not_equal_to<>>},
    {"rows_count_smaller", compare<std::less<>>},
    {"rows_count_smaller_equal", compare<std::less_equal<>>},
    {"rows_count_greater", compare<std::greater<>>},
    {"rows_count_greater_equal", compare<std::greater_equal<>>},
});

struct Condition {
  std::string connection;
  std::string schema;
  std::string table;
  Comparison comparison = comparisons.front().value;
  std::string number;
  bool has_query = false;
  std::string query;
  bool replaces_variables = false;
  bool adds_rows = false;
  bool clears_rows = false;

  void declare_with(meta::Form& form, std::string_view number_tag) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.text(table, {"tablename", "Table", meta::Role::table});
    form.choice(comparison, {"success_condition", "Succeed when the number of rows is"}, comparisons);
    form.text(number, {number_tag, "Number"});
    form.flag(has_query, {"is_custom_sql", "Count the rows of a query"});
    form.text(query, {"custom_sql", "Query", meta::Role::sql});
    form.flag(replaces_variables, {"is_usevars", "Replace variables"});
    form.flag(adds_rows, {"add_rows_result", "Add its rows to the result"});
    form.flag(clears_rows, {"clear_result_rows", "Clear the result rows first"});
  }
};

std::int64_t whole_number_or(std::int64_t otherwise, std::string_view setting, const EntryContext& context) {
  return meta::parse_integer<std::int64_t>(meta::trimmed(context.expand(setting))).value_or(otherwise);
}

/// Asks the database, as often as need be.
class Counter {
 public:
  Counter(const Condition& condition, EntryContext& context)
      : condition_(condition),
        context_(context),
        query_(condition.replaces_variables ? context.expand(condition.query) : condition.query) {
    if (condition.has_query && meta::trimmed(query_).empty()) throw UserError("no query is given");
    if (!condition.has_query && context.expand(condition.table).empty()) throw UserError("no table is given");
    if (condition.has_query && condition.clears_rows) context.result.rows = {};
  }

  bool holds(Database& database) {
    rows_ = {};
    count_ = condition_.has_query ? read_query(database) : count_table(database);
    return condition_.comparison(count_, whole_number_or(0, condition_.number, context_));
  }

  std::int64_t count() const { return count_; }

  void add_rows_to_result() {
    ResultRows& result = context_.result.rows;
    if (rows_.batches.empty()) return;
    if (result.batches.empty()) result.layout = rows_.layout;
    if (!std::ranges::equal(result.layout, rows_.layout, {}, &Field::type, &Field::type)) {
      throw UserError("the query's columns differ from the fields of the result rows that are there already");
    }
    std::ranges::move(rows_.batches, std::back_inserter(result.batches));
  }

 private:
  std::int64_t count_table(Database& database) const {
    const std::string table = database.table(context_.expand(condition_.schema), context_.expand(condition_.table));
    const std::vector<TextRow> rows = database.ask(plain_statement("SELECT COUNT(*) FROM " + table));
    return meta::parse_integer<std::int64_t>(rows.at(0).at(0).value()).value();
  }

  std::int64_t read_query(Database& database) {
    const Statement statement = plain_statement(query_);
    std::vector<Field> fields = condition_.adds_rows ? database.describe(statement, {}) : std::vector<Field>();
    Query query(database, statement, {}, 0);
    std::int64_t count = 0;
    if (!condition_.adds_rows) {
      while (query.next_cells()) ++count;
      return count;
    }
    const ValueOptions options =
        ValueOptions::from_variables([&](std::string_view name) { return context_.variables().get(name); });
    if (fields.empty()) fields = query.fields();
    for (const Field& field : fields) {
      rows_.layout.add(options.new_field(field.name, field.type, field.length, field.precision));
    }
    while (auto batch = query.next(rows_.layout, context_.session.tuning().batch_rows)) {
      rows_.batches.push_back(*std::move(batch));
    }
    return static_cast<std::int64_t>(rows_.size());
  }

  const Condition& condition_;
  EntryContext& context_;
  std::string query_;
  std::int64_t count_ = 0;
  ResultRows rows_;
};

struct EvaluateSettings : Condition {
  void declare(meta::Form& form) { declare_with(form, "limit"); }
};

bool evaluate(const EvaluateSettings& settings, EntryContext& context) {
  Counter counter(settings, context);
  const bool holds = with_database(settings.connection, context, std::bind_front(&Counter::holds, &counter));
  counter.add_rows_to_result();
  context.result.lines.read = counter.count();
  if (!holds && context.variables().is_on("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES")) {
    ++context.result.errors;
  }
  return holds;
}

const EntryRegistration<EvaluateSettings, evaluate> evaluate_registration({
    .id = "EVAL_TABLE_CONTENT",
    .label = "Evaluate rows number in a table",
    .category = "Databases",
    .summary = "Is true if a table or a query has the right number of rows.",
});

struct WaitSettings : Condition {
  std::string timeout;
  std::string cycle;
  bool succeeds_on_timeout = false;

  void declare(meta::Form& form) {
    declare_with(form, "rows_count_value");
    form.text(timeout, {"maximum_timeout", "Seconds to wait at most"});
    form.text(cycle, {"check_cycle_time", "Seconds between checks"});
    form.flag(succeeds_on_timeout, {"success_on_timeout", "Succeed when the time is up"});
  }
};

bool wait_for_rows(const WaitSettings& settings, EntryContext& context) {
  using Clock = std::chrono::steady_clock;
  const auto seconds = [&](const std::string& setting, std::chrono::seconds otherwise) {
    const std::chrono::seconds given(whole_number_or(0, setting, context));
    return given.count() > 0 ? std::min(given, longest_wait) : otherwise;
  };
  const std::chrono::seconds timeout = seconds(settings.timeout, longest_wait);
  const Clock::duration cycle = seconds(settings.cycle, std::chrono::minutes(1));
  const Clock::time_point end = Clock::now() + timeout;
  Counter counter(settings, context);
  // Only the first connection must open. A server that restarts, or a table that is yet to be made, is waited for.
  bool has_opened = false;
  const auto check = [&](Database& database) {
    has_opened = true;
    return counter.holds(database);
  };
  while (true) {
    try {
      if (with_database(settings.connection, context, check)) break;
    } catch (const UserError& error) {
      if (!has_opened) throw;
      context.log.error("{}", error.what());
    }
    const Clock::duration left = end - Clock::now();
    if (left <= Clock::duration::zero()) {
      if (!settings.succeeds_on_timeout) throw UserError("the rows did not come in {} seconds", timeout.count());
      context.log.basic("The rows did not come in {} seconds", timeout.count());
      return true;
    }
    if (!context.sleep(std::chrono::ceil<std::chrono::milliseconds>(std::min(left, cycle)))) return false;
  }
  counter.add_rows_to_result();
  return true;
}

const EntryRegistration<WaitSettings, wait_for_rows> wait_registration({
    .id = "WAIT_FOR_SQL",
    .label = "Wait for SQL",
    .category = "Databases",
    .summary = "Waits until a table or a query has the right number of rows.",
});

}  // namespace
}  // namespace samovar::engine
