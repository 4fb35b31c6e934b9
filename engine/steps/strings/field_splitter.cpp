#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/runtime/variables.h"
#include "engine/steps/field_list.h"
#include "engine/steps/strings/text_part.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

struct Part : TextPartSettings {
  std::string prefix;
  bool removes_prefix = false;

  void declare(meta::Form& form) {
    TextPartSettings::declare(form);
    form.text(prefix, {"id", "What the part starts with; if the first has none, parts go by position"});
    form.flag(removes_prefix, {"idrem", "Remove that start"});
  }
};

struct Settings {
  std::string field;
  std::string delimiter;
  std::string enclosure;
  std::vector<Part> parts;

  void declare(meta::Form& form) {
    form.text(field, {"splitfield", "Field to split", meta::Role::field});
    form.text(delimiter, {"delimiter", "Delimiter"});
    form.text(enclosure, {"enclosure", "Enclosure, within which a delimiter does not split"});
    form.list(parts, {"fields/field", "New fields", meta::Code{"field_"}});
  }
};

class FieldSplitter final : public BatchStep {
 public:
  FieldSplitter(const Settings& settings, StepContext& context)
      : parts_(settings.parts),
        column_(require_string(context.input(), settings.field)),
        trim_(Converter::to_text(context.input()[column_], context.value_options())),
        delimiter_(context.expand(settings.delimiter)),
        enclosure_(context.expand(settings.enclosure)),
        removes_enclosure_(context.variables().is_on("KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE")) {
    if (parts_.empty()) throw UserError("no new fields are given");
    Layout named = only(columns_but({column_}, context.input()), context.input());
    for (const Part& part : parts_)
      readers_.emplace_back(part, named[named.add(part.field())], context.value_options());
    std::vector<Field> fields(named.begin(), named.end());
    std::rotate(fields.begin() + static_cast<std::ptrdiff_t>(column_), fields.end() - std::ssize(parts_), fields.end());
    context.output() = Layout(std::move(fields));
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    const ColumnPtr source = trim_(batch.columns[column_]);
    std::vector<Column> texts;
    texts.reserve(parts_.size());
    while (texts.size() < parts_.size()) texts.emplace_back(Type::string).hold_buffers_of(*source);
    std::vector<Text> pieces;
    for (const Text text : source->values<Text>()) {
      split(text, pieces);
      for (std::size_t part = 0; part < parts_.size(); ++part) push_part(part, pieces, texts[part]);
    }

    std::vector<RowError> errors;
    Batch result = batch;
    auto place = result.columns.erase(result.columns.begin() + static_cast<std::ptrdiff_t>(column_));
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      place = result.columns.insert(place, readers_[part](share(std::move(texts[part])), errors)) + 1;
    }
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  /// Empty pieces at the end are left out.
  void split(Text text, std::vector<Text>& pieces) const {
    pieces.clear();
    std::size_t start = 0;
    bool is_enclosed = false;
    for (std::size_t from = 0; from < text.size();) {
      const std::size_t end = delimiter_.empty() ? text.size() : std::min(text.find(delimiter_, from), text.size());
      is_enclosed = is_enclosed != has_odd_enclosures(text.substr(from, end - from));
      from = end + delimiter_.size();
      if (is_enclosed && from < text.size()) continue;
      pieces.push_back(text.substr(start, (is_enclosed ? text.size() : end) - start));
      start = from;
    }
  }

  bool has_odd_enclosures(Text text) const {
    bool odd = false;
    for (std::size_t at = 0; !enclosure_.empty() && (at = text.find(enclosure_, at)) != Text::npos;) {
      odd = !odd;
      at += enclosure_.size();
    }
    return odd;
  }

  void push_part(std::size_t index, const std::vector<Text>& pieces, Column& texts) const {
    const Part& part = parts_[index];
    const auto bare = [&](Text piece) { return removes_enclosure_ ? without_enclosure(piece, texts) : piece; };
    if (parts_.front().prefix.empty())
      return index < pieces.size() ? texts.push(bare(pieces[index])) : texts.push_null();
    for (const Text piece : pieces) {
      const Text text = bare(piece);
      if (text.starts_with(part.prefix)) return texts.push(text.substr(part.removes_prefix ? part.prefix.size() : 0));
    }
    texts.push_null();
  }

  Text without_enclosure(Text piece, Column& keeper) const {
    const std::size_t first = piece.find(enclosure_);
    const std::size_t last = piece.rfind(enclosure_);
    if (enclosure_.empty() || first == last) return piece;
    return keeper.keep(std::string(piece).erase(last, enclosure_.size()).erase(first, enclosure_.size()));
  }

  const std::vector<Part>& parts_;
  std::size_t column_;
  Converter trim_;
  std::string delimiter_;
  std::string enclosure_;
  bool removes_enclosure_;
  std::vector<TextField> readers_;
};

const StepRegistration<FieldSplitter, Settings> registration({
    .id = "FieldSplitter",
    .label = "Split fields",
    .category = "Transform",
    .summary = "Replaces a String by its parts between delimiters, which are found by position or by how they start.",
});

}  // namespace
}  // namespace samovar::engine
