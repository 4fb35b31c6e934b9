#include <cmath>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/setting_values.h"
#include "engine/text/distances.h"
#include "engine/text/letter_case.h"
#include "engine/text/phonetics.h"
#include "engine/value/characters.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using Characters = std::u32string_view;

/// A way to compare: by a distance, by a similarity or by a phonetic code.
struct Algorithm {
  int (*distance)(Characters, Characters) = nullptr;
  double (*similarity)(Characters, Characters) = nullptr;
  void (*code)(Text, std::string&) = nullptr;

  bool operator==(const Algorithm&) const = default;
};

constexpr auto algorithms = std::to_array<meta::Choice<Algorithm>>({
    {"levenshtein", {.distance = levenshtein_distance}},
    {"dameraulevenshtein", {.distance = damerau_levenshtein_distance}},
    {"needlemanwunsch", {.distance = needleman_wunsch_score}},
    {"jaro", {.similarity = secondstring_jaro_similarity}},
    {"jarowinkler", {.similarity = secondstring_jaro_winkler_similarity}},
    {"pairsimilarity", {.similarity = letter_pair_similarity}},
    {"metaphone", {.code = append_metaphone}},
    {"doublemataphone", {.code = append_double_metaphone}},
    {"soundex", {.code = append_soundex}},
    {"refinedsoundex", {.code = append_refined_soundex}},
});

struct Brought {
  std::string field;
  std::string name;

  void declare(meta::Form& form) {
    form.text(field, {"name", "Lookup field"});
    form.text(name, {"rename", "New name", meta::Role::new_field});
  }
};

struct Settings {
  std::string lookup_step;
  std::string lookup_field;
  std::string field;
  Algorithm algorithm = algorithms.front().value;
  bool case_sensitive = false;
  std::string minimum;
  std::string maximum;
  bool only_closest = false;
  std::string separator;
  std::string match_field;
  std::string measure_field;
  std::vector<Brought> brought;

  void declare(meta::Form& form) {
    form.text(field, {"mainstreamfield", "Field", meta::Role::field});
    form.text(lookup_step, {"from", "Lookup step", meta::Role::info_step, meta::Code{"lookup_from_step"}});
    form.text(lookup_field, {"lookupfield", "Lookup field"});
    form.choice(algorithm, {"algorithm", "Algorithm"}, algorithms);
    form.flag(case_sensitive, {"caseSensitive", "Distances are case sensitive"});
    form.text(minimum, {"minimalValue", "Least distance or similarity; with none, 0"});
    form.text(maximum, {"maximalValue", "Greatest distance or similarity; with none, 5 or 1"});
    form.flag(only_closest, {"closervalue", "Only the closest match, not all"});
    form.text(separator, {"separator", "Separator between matches"});
    form.text(match_field, {"outputmatchfield", "Field for the match", meta::Role::new_field});
    form.text(measure_field, {"outputvaluefield", "Field for its distance, similarity or code", meta::Role::new_field});
    form.list(brought, {"lookup/value", "Fields to bring from the closest match", meta::Code{"return_value_"}});
  }
};

double number_or(double otherwise, const std::string& text) {
  const auto number = Decimal::parse(meta::trimmed(text));
  return number ? number->to_double() : otherwise;
}

class FuzzyMatch final : public BatchStep {
 public:
  FuzzyMatch(const Settings& settings, StepContext& context)
      : settings_(settings),
        algorithm_(settings.algorithm),
        stop_(context.stop_token()),
        source_(context.info(settings.lookup_step)),
        column_(context.input().require(context.expand(settings.field))),
        to_text_(Converter::to_text(context.input()[column_], context.value_options())),
        minimum_(number_or(0, context.expand(settings.minimum))),
        maximum_(number_or(algorithm_.distance != nullptr ? 5 : 1, context.expand(settings.maximum))),
        separator_(context.expand(settings.separator)),
        finds_one_(settings.only_closest || algorithm_.code != nullptr),
        codes_({.type = Type::string}, {}) {
    const Layout& lookup = context.input(source_);
    const std::string match_name = context.expand(settings.match_field);
    if (match_name.empty()) throw CannotStart("the field for the match has no name");
    context.output().add({match_name, Type::string});
    if (const std::string name = context.expand(settings.measure_field); settings.only_closest && !name.empty()) {
      measure_type_ = algorithm_.distance != nullptr ? Type::integer
                      : algorithm_.code != nullptr   ? Type::string
                                                     : Type::number;
      context.output().add(
          context.value_options().new_field(name, measure_type_, measure_type_ == Type::integer ? 10 : -1));
    }
    lookup_columns_ = {require_string(lookup, context.expand(settings.lookup_field))};
    for (const Brought& brought : finds_one_ ? settings.brought : std::vector<Brought>()) {
      Field field = lookup[lookup_columns_.emplace_back(lookup.require(brought.field))];
      if (!brought.name.empty()) field.name = brought.name;
      context.output().add(std::move(field));
    }
    lookup_layout_ = only(lookup_columns_, lookup);
  }

  void prepare(Streams& streams) override {
    BatchBuilder table(lookup_layout_);
    while (const auto batch = streams.read(source_)) table.append(only(lookup_columns_, *batch), 0, batch->rows);
    table_ = table.finish();
    std::uint32_t row = 0;
    for (const Text text : table_[0].values<Text>()) {
      if (algorithm_.code == nullptr) {
        candidates_.push_back(comparable(text));
      } else if (codes_.add(one_text(code_of(text))).front() == row_of_code_.size()) {
        row_of_code_.push_back(row);
      }
      ++row;
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    const ColumnPtr texts = to_text_(batch.columns[column_], errors);
    Found found{Selection(batch.rows, no_row), Column::of_nulls(Type::string, batch.rows),
                Column::of_nulls(measure_type_, batch.rows)};
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (stop_.stop_requested()) return;
      if (texts->is_null(row)) continue;
      const Text text = texts->values<Text>()[row];
      try {
        algorithm_.code != nullptr ? find_by_sound(text, row, found) : find_by_spelling(text, row, found);
      } catch (const UserError& error) {
        errors.push_back({row, settings_.field, error.what(), "FuzzyMatch001"});
      }
    }
    Batch added = table_.take(found.rows);
    if (!finds_one_) added.columns.front() = share(std::move(found.joined));
    if (measure_type_ != Type::none) added.columns.insert(added.columns.begin() + 1, share(std::move(found.measures)));
    Batch result = batch;
    result.add(added);
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  struct Found {
    Selection rows;
    Column joined;
    Column measures;
  };

  template <typename Value>
  static void set(Column& column, std::size_t row, Value value) {
    column.values<Value>()[row] = value;
    column.nulls()[row] = 0;
  }

  std::string code_of(Text text) const {
    std::string code;
    algorithm_.code(text, code);
    return code;
  }

  std::u32string comparable(Text text) const {
    std::string folded;
    if (algorithm_.similarity == letter_pair_similarity) {
      append_upper_case(text, folded);
    } else if (algorithm_.distance == nullptr || !settings_.case_sensitive) {
      append_lower_case(text, folded);
    } else {
      folded = text;
    }
    return characters_of(folded);
  }

  void find_by_sound(Text text, std::size_t row, Found& found) const {
    const std::string code = code_of(text);
    const std::uint32_t number = codes_.find(one_text(code)).front();
    if (number == no_row) return;
    found.rows[row] = row_of_code_[number];
    if (measure_type_ != Type::none) set(found.measures, row, found.measures.keep(code));
  }

  void find_by_spelling(Text text, std::size_t row, Found& found) const {
    const std::u32string wanted = comparable(text);
    const bool by_distance = algorithm_.distance != nullptr;
    double best = by_distance ? maximum_ + 1 : 0;
    std::string joined;
    for (std::uint32_t index = 0; index < candidates_.size(); ++index) {
      const std::u32string& candidate = candidates_[index];
      // No distance is less than the difference in length.
      const auto least = static_cast<double>(std::abs(std::ssize(candidate) - std::ssize(wanted)));
      if (by_distance && (least > maximum_ || least >= best)) continue;
      const double measure =
          by_distance ? std::abs(algorithm_.distance(candidate, wanted)) : algorithm_.similarity(candidate, wanted);
      if (!(measure >= minimum_ && measure <= maximum_)) continue;
      if (!finds_one_) {
        joined.append(found.rows[row] == no_row ? "" : separator_) += table_[0].values<Text>()[index];
        found.rows[row] = index;
      } else if (by_distance ? measure < best : measure > best) {
        best = measure;
        found.rows[row] = index;
      }
    }
    if (found.rows[row] == no_row) return;
    if (!finds_one_) set(found.joined, row, found.joined.keep(joined));
    if (measure_type_ == Type::integer) set(found.measures, row, static_cast<std::int64_t>(best));
    if (measure_type_ == Type::number) set(found.measures, row, best);
  }

  const Settings& settings_;
  Algorithm algorithm_;
  std::stop_token stop_;
  Input source_;
  std::size_t column_;
  Converter to_text_;
  double minimum_;
  double maximum_;
  std::string separator_;
  bool finds_one_;
  Type measure_type_ = Type::none;
  Columns lookup_columns_;  ///< The one that is compared, and then those that are brought.
  Layout lookup_layout_;

  Batch table_;
  std::vector<std::u32string> candidates_;
  ValueIndex codes_;
  Selection row_of_code_;
};

const StepRegistration<FuzzyMatch, Settings> registration({
    .id = "FuzzyMatch",
    .label = "Fuzzy match",
    .category = "Lookup",
    .summary = "Looks up the String of another step that is spelled or sounds most like a field's. Of equals, the "
               "first counts.",
});

}  // namespace
}  // namespace samovar::engine
