#include "engine/database/script.h"
#include "engine/steps/database/query_join.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings : QuerySettings {
  struct Parameter {
    std::string field;

    void declare(meta::Form& form) {
      form.text(field, {"name", "Field", meta::Role::field, meta::Code{"parameter_field"}});
      form.ignored({"type", "Type"});
    }
  };

  std::vector<Parameter> parameters;

  void declare(meta::Form& form) {
    QuerySettings::declare(form);
    form.list(parameters, {"parameter/field", "Values for the ? marks", meta::Code{"parameter_"}});
  }
};

class DbJoin final : public QueryJoin {
 public:
  DbJoin(const Settings& settings, StepContext& step) : QueryJoin(settings, step) {
    fields_.reserve(settings.parameters.size());
    for (const auto& parameter : settings.parameters) fields_.push_back(step.input().require(parameter.field));
  }

 private:
  void connected() override {
    const SqlFamily family = database().sql().family();
    const std::vector<std::string_view> statements = split_script(sql(), family);
    statement_ = cut_at_marks(statements.size() == 1 ? statements.front() : sql(), family);
    std::vector<Type> types = database().values().bound_types(context().input(), fields_);
    types.resize(statement_.places());
    learn_layout(statement_, types);

    const bool reads = statements.size() == 1 && (has_verb(sql(), "select", family) || has_verb(sql(), "with", family));
    if (!reads || is_transactional()) return;
    RepeatedStatement repeated{.head = statement_};
    if (limit() > 0 && meta::name_key(sql()).find("limit") == std::string::npos) {
      repeated.tail = plain_statement(fmt::format("\nLIMIT {}", limit()));
    }
    bulk_ = database().bulk_statement(repeated, types);
  }

  void join(const Batch& batch, Streams& streams) override {
    if (fields_.size() != statement_.places()) {
      throw UserError("the query has {} ? marks, and {} fields are given", statement_.places(), fields_.size());
    }
    const BoundRows bound = database().values().bind(batch, context().input(), fields_);
    const bool tries_bulk = bulk_ && batch.rows > 1;
    if (tries_bulk && join_at_once(bound, batch.rows)) return;
    bool is_any_refused = false;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      is_any_refused |= !join_row(batch, row, "DBJOIN001", streams, [&] {
        for (Query query(database(), statement_, bound.row(row), limit()); const auto cells = query.next_cells();) {
          add(row, *cells);
        }
      });
    }
    // No row was at fault, so the query writes.
    if (tries_bulk && !is_any_refused) bulk_.reset();
  }

  /// The server is made to refuse a query that changes anything, so a failed try leaves no trace.
  bool join_at_once(const BoundRows& bound, std::size_t rows) {
    std::size_t ended = 0;
    const auto take = [&](std::size_t row, std::span<const Cell> cells) {
      while (ended < row) end_query(ended++);
      add(row, cells);
    };
    database().execute(plain_statement("START TRANSACTION READ ONLY"));
    const bool is_done = database().try_together([&] { database().in_bulk([&] { bulk_->run(bound.values, take); }); });
    database().execute(plain_statement("ROLLBACK"));
    while (is_done && ended < rows) end_query(ended++);
    if (!is_done) start_again();
    return is_done;
  }

  std::vector<std::size_t> fields_;
  Statement statement_;
  std::unique_ptr<BulkStatement> bulk_;
};

const StepRegistration<DbJoin, Settings> registration({
    .id = "DBJoin",
    .label = "Database join",
    .category = "Databases",
    .summary = "Joins each row with the rows of a query that takes its values.",
    .effect = meta::Effect::other,
    .effect_of = effect_of_query,
});

}  // namespace
}  // namespace samovar::engine
