#include "engine/steps/strings/text_edit.h"
#include "engine/value/regex.h"

namespace samovar::engine {
namespace {

struct Rule : TextEditSettings {
  std::string search;
  bool is_regex = false;
  bool whole_word = false;
  bool case_sensitive = false;
  bool unicode = false;
  std::string replacement;
  std::string replacement_field;
  bool deletes = false;

  void declare(meta::Form& form) {
    TextEditSettings::declare(form);
    form.text(search, {"replace_string", "Search for"});
    form.flag(is_regex, {"use_regex", "That is a regular expression"});
    form.flag(whole_word, {"whole_word", "Only as a whole word", meta::Code{"whole_world"}});
    form.flag(case_sensitive, {"case_sensitive", "Case sensitive"});
    form.flag(unicode, {"is_unicode", "Letter case and character classes go beyond ASCII"});
    form.text(replacement, {"replace_by_string", "Replace with; $1 is a group, and a backslash escapes"});
    form.text(replacement_field, {"replace_field_by_string", "Field with the replacement", meta::Role::field});
    form.flag(deletes, {"set_empty_string", "Replace with nothing"});
  }

  std::string pattern(const StepContext& context) const {
    const std::string text = context.expand(search);
    return fmt::format("{0}{1}{2}{3}{2}", case_sensitive ? "" : "(?i)", unicode ? "(?U)" : "", whole_word ? "\\b" : "",
                       is_regex ? text : Regex::quoted(text));
  }
};

struct Settings {
  std::vector<Rule> rules;

  void declare(meta::Form& form) { form.list(rules, {"fields/field", "Rules"}); }
};

class Replacer {
 public:
  Replacer(const Rule& rule, StepContext& context)
      : name_(rule.source), edit_(rule, -1, context), search_(rule.pattern(context), Regex::Extent::any_part) {
    if (rule.deletes) return;
    if (rule.replacement_field.empty()) {
      replacement_ = context.expand(rule.replacement);
      return;
    }
    const std::size_t column = context.input().require(rule.replacement_field);
    from_field_ = {column, Converter::to_text(context.input()[column], context.value_options()),
                   Regex(rule.pattern(context))};
  }

  void apply(const Batch& input, Batch& result, std::vector<RowError>& errors) const {
    const ColumnPtr source = edit_.read(result);
    const ColumnPtr replacements =
        from_field_ ? from_field_->to_text(input.columns[from_field_->column], errors) : nullptr;
    const auto texts = source->values<std::string_view>();
    Column edited(Type::string, input.rows);
    edited.hold_buffers_of(*source);
    Regex::Groups groups;
    std::string buffer;
    for (std::size_t row = 0; row < input.rows; ++row) {
      std::string_view text = texts[row];
      bool is_null = source->is_null(row);
      try {
        if (replacements && replacements->is_null(row)) {
          // A null can only take the place of a whole value.
          is_null = is_null || from_field_->whole.matches(text);
        } else if (!is_null && search_.find(text, groups)) {
          replace_all(text, replacements ? replacements->values<std::string_view>()[row] : replacement_, groups,
                      buffer);
          text = edited.keep(buffer);
        }
      } catch (const UserError& error) {
        errors.push_back({row, name_, error.what(), "ReplaceString001"});
      }
      edited.values<std::string_view>()[row] = is_null ? std::string_view() : text;
      edited.nulls()[row] = static_cast<std::uint8_t>(is_null);
    }
    edit_.write(std::move(edited), result);
  }

 private:
  struct FromField {
    std::size_t column = 0;
    Converter to_text;
    Regex whole;
  };

  /// `groups` holds the first match.
  void replace_all(std::string_view text, std::string_view replacement, Regex::Groups& groups, std::string& out) const {
    out.clear();
    std::size_t done = 0;
    do {
      const std::size_t start = text.empty() ? 0 : groups.front().data() - text.data();
      out += text.substr(done, start - done);
      search_.append_replacement(replacement, groups, out);
      done = start + groups.front().size();
    } while (search_.find_next(text, groups));
    out += text.substr(done);
  }

  std::string name_;
  TextEdit edit_;
  Regex search_;
  std::string replacement_;
  std::optional<FromField> from_field_;
};

class ReplaceString final : public BatchStep {
 public:
  ReplaceString(const Settings& settings, StepContext& context) {
    for (const Rule& rule : settings.rules) replacers_.emplace_back(rule, context);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result = batch;
    std::vector<RowError> errors;
    for (const Replacer& replacer : replacers_) replacer.apply(batch, result, errors);
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  std::vector<Replacer> replacers_;
};

const StepRegistration<ReplaceString, Settings> registration({
    .id = "ReplaceString",
    .label = "Replace in string",
    .category = "Transform",
    .summary = "Replaces every match of a text or a regular expression. Rules on one field apply one after another.",
});

}  // namespace
}  // namespace samovar::engine
