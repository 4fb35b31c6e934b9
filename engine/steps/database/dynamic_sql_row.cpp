#include "engine/database/script.h"
#include "engine/steps/database/query_join.h"
#include "engine/steps/files/field_text.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings : QuerySettings {
  std::string field;
  bool reuses_answer = false;

  void declare(meta::Form& form) {
    QuerySettings::declare(form);
    form.text(field, {"sql_fieldname", "Field with the SQL; the other SQL only gives the columns", meta::Role::field});
    form.flag(reuses_answer, {"query_only_on_change", "Ask again only when the SQL changes"});
  }
};

class DynamicSqlRow final : public QueryJoin {
 public:
  DynamicSqlRow(const Settings& settings, StepContext& step)
      : QueryJoin(settings, step), reuses_answer_(settings.reuses_answer), queries_(settings.field, step) {}

 private:
  void connected() override { learn_layout(plain_statement(sql()), {}); }

  void join(const Batch& batch, Streams& streams) override {
    const ColumnPtr texts = queries_(batch);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::string text = expanded(text_in(texts, row));
      if (last_sql_ == text) {
        for (const TextRow& kept : last_rows_) add(row, std::vector<Cell>(kept.begin(), kept.end()));
        end_query(row);
      } else {
        join_row(batch, row, "DynamicSQLRow001", streams, [&] { ask(row, text); });
      }
    }
  }

  void ask(std::size_t row, const std::string& text) {
    last_sql_.reset();
    last_rows_.clear();
    if (meta::trimmed(text).empty()) throw SqlError("the SQL is empty", false);
    Query query(database(), plain_statement(text), {}, limit());
    for (bool is_first = true; const auto cells = query.next_cells(); is_first = false) {
      if (is_first) check_types(query.fields());
      add(row, *cells);
      if (reuses_answer_) last_rows_.emplace_back(cells->begin(), cells->end());
    }
    if (reuses_answer_) last_sql_ = text;
  }

  void check_types(const std::vector<Field>& fields) const {
    if (database().sql().family() == SqlFamily::sqlite || fields.size() + 1 != held_layout().size()) return;
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const Field& wanted = held_layout()[column];
      if (fields[column].type == wanted.type) continue;
      throw SqlError(fmt::format("the query gives '{}' as {}, and the template as {}", wanted.name,
                                 name_of(fields[column].type), name_of(wanted.type)),
                     false);
    }
  }

  bool reuses_answer_;
  FieldText queries_;
  std::optional<std::string> last_sql_;
  std::vector<TextRow> last_rows_;
};

const StepRegistration<DynamicSqlRow, Settings> registration({
    .id = "DynamicSQLRow",
    .label = "Dynamic SQL row",
    .category = "Databases",
    .summary = "Joins each row with the rows of the query that one of its fields holds.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
