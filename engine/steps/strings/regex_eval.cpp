#include "engine/runtime/step.h"
#include "engine/steps/strings/text_part.h"
#include "engine/value/ordering.h"
#include "engine/value/overlay.h"
#include "engine/value/regex.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

struct Settings {
  std::string field;
  std::string pattern;
  bool uses_variables = false;
  std::string result_field;
  bool captures = false;
  bool replaces_fields = false;
  std::vector<TextPartSettings> groups;
  std::string flags;

  void declare(meta::Form& form) {
    form.text(field, {"matcher", "Field to test", meta::Role::field});
    form.text(pattern, {"script", "Regular expression"});
    form.flag(uses_variables, {"usevar", "Replace variables in it"});
    form.text(result_field, {"resultfieldname", "Field for whether it matches", meta::Role::new_field});
    form.flag(captures, {"allowcapturegroups", "Read the groups into fields"});
    form.list(groups, {"fields/field", "A field for each group", meta::Code{"field_"}});
    form.flag(replaces_fields, {"replacefields", "Replace fields of the same name"});
    const auto option = [&](char letter, const meta::About& about) {
      bool is_on = false;
      form.flag(is_on, about);
      if (is_on) flags += fmt::format("(?{})", letter);
    };
    option('i', {"caseinsensitive", "Ignore case"});
    option('u', {"unicode", "Ignore it beyond ASCII too"});
    option('x', {"comment", "Allow blanks and comments"});
    option('s', {"dotall", "A dot matches line ends too"});
    option('m', {"multiline", "^ and $ match at each line"});
    option('d', {"unix", "Only a line feed ends a line"});
    form.unsupported({"canoneq", "Match canonically equivalent characters"});
  }
};

class RegexEval final : public BatchStep {
 public:
  RegexEval(const Settings& settings, StepContext& context)
      : settings_(settings),
        options_(context.value_options()),
        column_(context.input().require(settings.field)),
        to_text_(Converter::to_text(context.input()[column_], options_)),
        regex_(settings.flags + (settings.uses_variables ? context.expand(settings.pattern) : settings.pattern)) {
    const std::string result_name = context.expand(settings.result_field);
    if (!result_name.empty()) result_column_ = place({result_name, Type::boolean}, context);
    if (settings.captures) {
      add_captures(context);
    } else if (!result_column_) {
      throw UserError("neither a field for the result nor fields for the groups are given");
    }
    width_ = context.output().size();
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    const ColumnPtr source = to_text_(batch.columns[column_], errors);
    const std::vector<std::uint8_t> nulls = null_mask(*source, options_);
    Column matches(Type::boolean, batch.rows);
    std::vector<Column> texts;
    texts.reserve(captures_.size());
    for (const Capture& capture : captures_) texts.push_back(unmatched_texts(capture, batch, *source));

    Regex::Groups groups;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      try {
        if (nulls[row] != 0 || !regex_.find(source->values<Text>()[row], groups)) continue;
      } catch (const UserError& error) {
        errors.push_back({row, settings_.field, error.what()});
        continue;
      }
      matches.values<std::uint8_t>()[row] = 1;
      for (std::size_t index = 0; index < captures_.size(); ++index) {
        const Text group = groups[captures_[index].group];
        if (group.data() == nullptr) continue;
        texts[index].values<Text>()[row] = group;
        texts[index].nulls()[row] = 0;
      }
    }

    Batch result = batch;
    result.columns.resize(width_);
    if (result_column_) result.columns[*result_column_] = share(std::move(matches));
    for (std::size_t index = 0; index < captures_.size(); ++index) {
      result.columns[captures_[index].column] = read(captures_[index], share(std::move(texts[index])), nulls, errors);
    }
    for (RowError& error : errors) error.code = "REGEX001";
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  struct Capture {
    std::size_t group = 0;
    std::size_t column = 0;
    TextField reader;
    std::optional<Converter> old_text;  ///< For a field that is replaced.
  };

  std::size_t place(Field field, StepContext& context) const {
    const auto old = settings_.replaces_fields ? context.input().find(field.name) : std::nullopt;
    if (!old) return context.output().add(std::move(field));
    field.name = context.input()[*old].name;
    context.output()[*old] = std::move(field);
    return *old;
  }

  void add_captures(StepContext& context) {
    if (settings_.groups.size() != regex_.group_count()) {
      throw UserError("the regular expression has {} groups, and fields are given for {}", regex_.group_count(),
                      settings_.groups.size());
    }
    for (std::size_t group = 1; group <= settings_.groups.size(); ++group) {
      const TextPartSettings& part = settings_.groups[group - 1];
      if (part.name.empty()) continue;
      const std::size_t column = place(part.field(), context);
      captures_.push_back({group, column, TextField(part, part.field(), options_)});
      if (column >= context.input().size()) continue;
      const Field& old = context.input()[column];
      captures_.back().old_text = Converter::to_text(old.type == part.type ? part.field() : old, options_);
    }
  }

  /// Where its group takes no part, a field that is replaced keeps its text.
  static Column unmatched_texts(const Capture& capture, const Batch& batch, const Column& source) {
    Column texts = Column::of_nulls(Type::string, capture.old_text ? 0 : batch.rows);
    if (capture.old_text) texts.append(*(*capture.old_text)(batch.columns[capture.column]), 0, batch.rows);
    texts.hold_buffers_of(source);
    return texts;
  }

  /// A row with no value to test gets no defaults.
  static ColumnPtr read(const Capture& capture, const ColumnPtr& texts, std::span<const std::uint8_t> untested,
                        std::vector<RowError>& errors) {
    const ColumnPtr values = capture.reader(texts, errors);
    Selection undone(values->size(), no_row);
    for (std::size_t row = 0; row < undone.size(); ++row) {
      if (untested[row] != 0 && texts->is_null(row) && !values->is_null(row)) undone[row] = 0;
    }
    return overlaid(values, Column::of_nulls(values->type(), 1), undone);
  }

  const Settings& settings_;
  const ValueOptions& options_;
  std::size_t column_;
  Converter to_text_;
  Regex regex_;
  std::optional<std::size_t> result_column_;
  std::vector<Capture> captures_;
  std::size_t width_ = 0;
};

const StepRegistration<RegexEval, Settings> registration({
    .id = "RegexEval",
    .label = "Regex evaluation",
    .category = "Scripting",
    .summary = "Tests whether a whole value matches a regular expression, and reads its groups into fields.",
});

}  // namespace
}  // namespace samovar::engine
