#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_settings.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

struct GridField : FieldSettings {
  bool is_empty_string = false;

  void declare(meta::Form& form) {
    declare_field(form);
    form.flag(is_empty_string, {"set_empty_string", "Set empty string", meta::Code{"set_empty_string"}});
  }
};

struct Cell {
  std::string text;

  void declare(meta::Form& form) { form.text(text, {"", "Value"}); }
};

struct Line {
  std::vector<Cell> cells;

  void declare(meta::Form& form) { form.list(cells, {"item", "Values"}); }
};

struct Settings {
  std::vector<GridField> fields;
  std::vector<Line> lines;

  void declare(meta::Form& form) {
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.list(lines, {"data/line", "Data"});
  }
};

/// The cells of one field. A cell of only blanks is empty.
ColumnPtr texts_of(const Settings& settings, std::size_t index) {
  Column texts(Type::string);
  for (const Line& line : settings.lines) {
    const bool is_empty = settings.fields[index].is_empty_string || index >= line.cells.size() ||
                          trimmed(line.cells[index].text, Trim::left).empty();
    texts.push(is_empty ? std::string_view() : texts.keep(line.cells[index].text));
  }
  return share(std::move(texts));
}

class DataGrid final : public StreamStep {
 public:
  DataGrid(const Settings& settings, StepContext& context)
      : rows_{settings.lines.size()}, batch_rows_(context.batch_rows()) {
    context.output() = {};
    std::vector<RowError> errors;
    for (std::size_t index = 0; index < settings.fields.size(); ++index) {
      Field field = settings.fields[index].field();
      if (field.name.empty()) continue;
      if (field.type == Type::none) field.type = Type::string;
      rows_.columns.push_back(Converter::from_text(field, context.value_options())(texts_of(settings, index), errors));
      context.output().add(std::move(field));
    }
    if (errors.empty()) return;
    const RowError& first = *std::ranges::min_element(errors, {}, &RowError::row);
    throw UserError("row {}, field '{}': {}", first.row + 1, first.field, first.message);
  }

  void run(Streams& streams) override {
    for (std::size_t begin = 0; begin < rows_.rows; begin += batch_rows_) {
      streams.write(rows_.slice(begin, std::min(begin + batch_rows_, rows_.rows)));
    }
  }

 private:
  Batch rows_;
  std::size_t batch_rows_;
};

const StepRegistration<DataGrid, Settings> registration({
    .id = "DataGrid",
    .label = "Data grid",
    .category = "Input",
    .summary = "Gives the rows that are typed into the step.",
});

}  // namespace
}  // namespace samovar::engine
