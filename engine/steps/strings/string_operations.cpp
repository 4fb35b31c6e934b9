#include <algorithm>

#include "engine/steps/setting_values.h"
#include "engine/steps/strings/text_edit.h"
#include "engine/text/escapes.h"
#include "engine/text/letter_case.h"
#include "engine/text/measures.h"
#include "engine/text/removal.h"
#include "engine/value/characters.h"
#include "engine/value/map_values.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using Rewrite = void (*)(Text, std::string&);

enum class Side { none, left, right };

struct Rule : TextEditSettings {
  Trim trim = Trim::none;
  Rewrite letter_case = nullptr;
  Side padding = Side::none;
  std::string filler;
  std::string padded_length;
  bool capitalises = false;
  Rewrite escaping = nullptr;
  Rewrite digits = nullptr;
  Rewrite removal = nullptr;

  void declare(meta::Form& form) {
    TextEditSettings::declare(form);
    form.choice(trim, {"trim_type", "Trim"}, trim_choices);
    form.choice(letter_case, {"lower_upper", "Letter case"},
                {{"none", nullptr}, {"lower", append_lower_case}, {"upper", append_upper_case}});
    form.choice(padding, {"padding_type", "Side to pad"},
                {{"none", Side::none}, {"left", Side::left}, {"right", Side::right}});
    form.text(filler, {"pad_char", "Pad with"});
    form.text(padded_length, {"pad_len", "Pad to this length"});
    form.flag(capitalises, {"init_cap", "Start each word with a capital"});
    form.choice(escaping, {"mask_xml", "Escape"},
                {{"none", nullptr},
                 {"escapexml", append_escaped_xml},
                 {"cdata", append_cdata},
                 {"unescapexml", append_unescaped_xml},
                 {"escapesql", append_escaped_sql},
                 {"escapehtml", append_escaped_html},
                 {"unescapehtml", append_unescaped_html}});
    // Some files say `remove`, which Kettle takes for none.
    form.choice(digits, {"digits", "Digits"},
                {{"none", nullptr},
                 {"digits_only", append_digits},
                 {"remove_digits", append_without_digits},
                 {"remove", nullptr}});
    form.choice(removal, {"remove_special_characters", "Characters to remove"},
                {{"none", nullptr},
                 {"cr", append_without<'\r'>},
                 {"lf", append_without<'\n'>},
                 {"crlf", append_without<'\r', '\n'>},
                 {"tab", append_without<'\t'>},
                 {"espace", append_without<' '>}});
  }
};

struct Settings {
  std::vector<Rule> rules;

  void declare(meta::Form& form) { form.list(rules, {"fields/field", "Rules"}); }
};

/// A filler of several characters is whole where it meets the text.
struct Padding {
  Side side = Side::none;
  std::u32string filler;
  std::int64_t length = 0;

  void operator()(Text text, std::string& out) const {
    const std::size_t missing = std::max<std::int64_t>(length - java_length(text), 0);
    const std::size_t first = side == Side::left ? filler.size() - missing % filler.size() : 0;
    if (side == Side::right) out += text;
    for (std::size_t at = first; at < first + missing; ++at) append_character(filler[at % filler.size()], out);
    if (side == Side::left) out += text;
  }
};

class Operations {
 public:
  Operations(const Rule& rule, StepContext& context) : edit_(rule, TextEdit::usual_length, context), trim_(rule.trim) {
    rewrites_ = {rule.letter_case,
                 padding_of(rule, context),
                 rule.capitalises ? append_capitalised : nullptr,
                 rule.escaping,
                 rule.digits,
                 rule.removal};
    std::erase(rewrites_, nullptr);
  }

  void apply(const Batch& input, Batch& result) const {
    const ColumnPtr source = edit_.read(input);
    std::string done;
    std::string next;
    Column edited = map_to_text<Text>(*source, [&](Text text, Column& keeper) {
      text = trimmed(text, trim_);
      for (const auto& rewrite : rewrites_) {
        if (text.empty()) break;
        next.clear();
        rewrite(text, next);
        done.swap(next);
        text = done;
      }
      return rewrites_.empty() ? text : keeper.keep(text);
    });
    if (rewrites_.empty()) edited.hold_buffers_of(*source);
    edit_.write(std::move(edited), result);
  }

 private:
  using AnyRewrite = std::function<void(Text, std::string&)>;

  AnyRewrite padding_of(const Rule& rule, StepContext& context) const {
    constexpr int longest = 1 << 20;
    Padding padding{rule.padding, characters_of(context.expand(rule.filler)),
                    whole_number_or(0, rule.padded_length, context)};
    if (padding.side == Side::none) return nullptr;
    if (padding.length > longest)
      throw UserError("the length to pad to is {}, and the limit {}", padding.length, longest);
    int& length = context.output()[edit_.target()].length;
    if (rule.target.empty() && length >= 0) length = std::max(length, static_cast<int>(padding.length));
    return padding.filler.empty() ? AnyRewrite() : AnyRewrite(std::move(padding));
  }

  TextEdit edit_;
  Trim trim_;
  std::vector<AnyRewrite> rewrites_;
};

class StringOperations final : public BatchStep {
 public:
  StringOperations(const Settings& settings, StepContext& context) {
    for (const Rule& rule : settings.rules) operations_.emplace_back(rule, context);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result = batch;
    for (const Operations& operations : operations_) operations.apply(batch, result);
    output.emit(std::move(result));
  }

 private:
  std::vector<Operations> operations_;
};

const StepRegistration<StringOperations, Settings> registration({
    .id = "StringOperations",
    .label = "String operations",
    .category = "Transform",
    .summary = "Trims, changes the case of, pads, capitalises, escapes and strips Strings, in that order.",
});

}  // namespace
}  // namespace samovar::engine
