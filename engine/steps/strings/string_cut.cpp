#include "engine/steps/setting_values.h"
#include "engine/steps/strings/text_edit.h"
#include "engine/text/measures.h"
#include "engine/value/map_values.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

struct Rule : TextEditSettings {
  std::string from;
  std::string to;

  void declare(meta::Form& form) {
    TextEditSettings::declare(form);
    form.text(from, {"cut_from", "From this position, counting from 0"});
    form.text(to, {"cut_to", "Up to before this position"});
  }
};

struct Settings {
  std::vector<Rule> rules;

  void declare(meta::Form& form) { form.list(rules, {"fields/field", "Rules"}); }
};

struct Cut {
  TextEdit edit;
  std::int64_t from = 0;
  std::int64_t to = 0;

  /// As in Kettle, positions that make no range in either direction leave the text whole.
  Outcome operator()(Text text, Text& part) const {
    part = text;
    if (text.empty()) return Outcome::done;
    if (from >= 0 && to >= 0) {
      if (to < from) return Outcome::empty;
      if (to > 0) part = text.substr(0, byte_at(text, to)).substr(byte_at(text, from));
      return part.empty() && from > java_length(text) ? Outcome::empty : Outcome::done;
    }
    if (from > 0 || to >= 0) return Outcome::done;
    const std::int64_t length = java_length(text);
    if (from < to || from < -length) return Outcome::empty;
    part = text.substr(0, byte_at(text, length + from)).substr(byte_at(text, length + to));
    return Outcome::done;
  }
};

class StringCut final : public BatchStep {
 public:
  StringCut(const Settings& settings, StepContext& context) {
    for (const Rule& rule : settings.rules) {
      cuts_.push_back({TextEdit(rule, TextEdit::usual_length, context), whole_number_or(0, rule.from, context),
                       whole_number_or(0, rule.to, context)});
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result = batch;
    for (const Cut& cut : cuts_) {
      const ColumnPtr source = cut.edit.read(batch);
      Failures none;
      Column parts = map_values<Text, Text>(*source, Type::string, none, cut);
      parts.hold_buffers_of(*source);
      cut.edit.write(std::move(parts), result);
    }
    output.emit(std::move(result));
  }

 private:
  std::vector<Cut> cuts_;
};

const StepRegistration<StringCut, Settings> registration({
    .id = "StringCut",
    .label = "Strings cut",
    .category = "Transform",
    .summary = "Takes a part of a String by position. From 0 to 4 is the first four characters, and from 0 to -3 the "
               "last three.",
});

}  // namespace
}  // namespace samovar::engine
