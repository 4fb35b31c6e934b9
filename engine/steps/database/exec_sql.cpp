#include "engine/database/database_step.h"
#include "engine/steps/database/count_fields.h"
#include "engine/steps/field_list.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string connection;
  std::string sql;
  bool for_each_row = false;
  bool is_one_statement = false;
  bool replaces_variables = false;
  bool quotes_text = false;
  bool binds = false;
  std::vector<ListedField> arguments;
  CountFields counts;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(sql, {"sql", "SQL", meta::Role::sql});
    form.flag(for_each_row, {"execute_each_row", "Run for each row"});
    form.flag(is_one_statement, {"single_statement", "Send as one statement"});
    form.flag(replaces_variables, {"replace_variables", "Replace variables"});
    form.flag(quotes_text, {"quoteString", "Quote strings"});
    form.flag(binds, {"set_params", "Bind the arguments"});
    form.list(arguments, {"arguments/argument", "Arguments", meta::Code{"arg_"}});
    counts.declare(form);
  }
};

class ExecSql final : public DatabaseStep {
 public:
  ExecSql(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step),
        settings_(settings),
        sql_(settings.replaces_variables ? step.expand(settings.sql) : settings.sql) {
    if (settings.for_each_row) {
      find_arguments();
    } else {
      step.output() = {};
    }
    settings.counts.add_to_output(step);
  }

  void run(Streams& streams) override {
    if (!settings_.for_each_row) {
      settings_.counts.push(counts_, streams.row(), 0);
      streams.end_row();
      return;
    }
    while (const auto batch = streams.read()) {
      BoundRows bound;
      if (settings_.binds) bound = database().values().bind(*batch, context().input(), arguments_);
      Batch texts{batch->rows};
      for (std::size_t place = 0; place < to_text_.size(); ++place) {
        texts.columns.push_back(to_text_[place](batch->columns[arguments_[place]]));
      }
      for (std::size_t row = 0; row < batch->rows; ++row) {
        const bool is_done = try_row(streams, *batch, row, "ExecSQL001", [&] {
          counts_ = database().run_script(script_for(texts, row), settings_.is_one_statement, bound.row(row));
        });
        if (is_done) settings_.counts.pass_on(*batch, row, counts_, streams);
      }
    }
  }

 private:
  void connected() override {
    if (!settings_.for_each_row) counts_ = database().run_script(sql_, settings_.is_one_statement);
  }

  void find_arguments() {
    const Layout& input = context().input();
    arguments_ = columns_of(settings_.arguments, input);
    if (settings_.binds || arguments_.empty()) return;
    // As in Kettle, a mark inside quotes counts too.
    for (const std::string_view piece : meta::split(sql_, '?')) pattern_.pieces.emplace_back(piece);
    if (pattern_.places() > arguments_.size()) {
      throw UserError("the SQL has {} ? marks, and there are {} arguments", pattern_.places(), arguments_.size());
    }
    to_text_.reserve(pattern_.places());
    for (std::size_t place = 0; place < pattern_.places(); ++place) {
      to_text_.push_back(Converter::to_text(input[arguments_[place]], context().value_options()));
    }
  }

  std::string script_for(const Batch& texts, std::size_t row) const {
    if (to_text_.empty()) return sql_;
    return pattern_.filled([&](std::size_t place, std::string& sql) {
      const std::string_view text = texts[place].values<std::string_view>()[row];
      const bool quotes = settings_.quotes_text && context().input()[arguments_[place]].type == Type::string;
      sql += quotes ? database().literal(text) : std::string(text);
    });
  }

  const Settings& settings_;
  std::string sql_;
  Columns arguments_;
  Statement pattern_;
  std::vector<Converter> to_text_;
  SqlCounts counts_;
};

const StepRegistration<ExecSql, Settings> registration({
    .id = "ExecSQL",
    .label = "Execute SQL script",
    .category = "Databases",
    .summary = "Runs a script once before any row moves, or for each row.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
