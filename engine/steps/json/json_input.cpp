#include <algorithm>

#include "engine/steps/files/document_input.h"
#include "engine/steps/json/json_path.h"
#include "engine/steps/json/json_text.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

using Gap = json::Match::Gap;

struct JsonField : ExtractedField {
  std::string path;

  void declare(meta::Form& form) {
    ExtractedField::declare(form);
    form.text(path, {"path", "JSONPath"});
  }
};

struct Settings : DocumentSettings {
  bool ignores_missing_paths = false;
  bool missing_leaf_is_null = true;
  std::vector<JsonField> fields;

  void declare(meta::Form& form) {
    declare_tree_source(form, "valueField");
    form.flag(removes_source, {"removeSourceField", "Leave out the field with the document"});
    form.flag(ignores_missing_paths, {"ignoreMissingPath", "A path that finds nothing gives null"});
    form.flag(missing_leaf_is_null, {"defaultPathLeafToNull", "An object that lacks a path's last key gives null"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
  }
};

/// `$[0]` is an index here, and not a character's code.
std::string expanded_path(std::string path, const StepContext& context) {
  for (std::size_t at = 0; (at = path.find("$[", at)) != std::string::npos; at += 2) {
    if (is_digit(path[at + 2])) path.insert(at + 1, ".");
  }
  return context.expand(path);
}

class JsonInput final : public DocumentInput {
 public:
  JsonInput(const Settings& settings, StepContext& context)
      : DocumentInput(settings, {settings.fields.begin(), settings.fields.end()},
                      {.error_code = "JsonInput001", .position = "record", .rejects_input_rows = true}, context),
        settings_(settings) {
    for (const JsonField& field : settings.fields) {
      try {
        const std::string text = expanded_path(field.path, context);
        lists_.push_back({text, json::parse_path(text)});
      } catch (const UserError& error) {
        throw CannotStart("field '{}': {}", field.name, error.what());
      }
    }
  }

 private:
  /// What one path finds in the document that is being read.
  struct List {
    std::string text;
    json::Path path;
    json::Matches matches;
    std::vector<bool> skipped;  ///< For each place that the path came to: whether it gives no cell.
  };

  std::string text_of(const Source& source) const {
    require_holdable(source);
    if (source.is_undecoded()) return decoded_text(bytes_of(source), "UTF-8", source.name);
    std::string_view text = source.text;
    take_prefix(text, "\xEF\xBB\xBF");
    return text.empty() ? "{}" : std::string(text);
  }

  void fill(List& list, const json::Value& root, std::string_view name) const {
    try {
      list.matches = json::select(list.path, root);
    } catch (const UserError& error) {
      throw UserError("{}: the path {}: {}", name, list.text, error.what());
    }
    std::vector<json::Match>& found = list.matches.found;
    const auto is_skipped = [&](const json::Match& match) {
      return match.gap == Gap::parent || (match.gap != Gap::none && !settings_.missing_leaf_is_null);
    };
    list.skipped.clear();
    for (const json::Match& match : found) list.skipped.push_back(is_skipped(match));
    std::erase_if(found, is_skipped);
    if (!settings_.ignores_missing_paths && std::ranges::count(found, Gap::none, &json::Match::gap) == 0) {
      throw UserError("{}: nothing is at the path {}", name, list.text);
    }
  }

  /// The lists are laid side by side, so all that are not empty must be of the same things.
  std::size_t common_size(std::string_view name) const {
    const List* first = nullptr;
    for (const List& list : lists_) {
      if (list.matches.found.empty()) continue;
      if (first == nullptr) first = &list;
      if (list.matches.found.size() != first->matches.found.size()) {
        throw UserError("{}: the path {} finds {} values, but {} finds {}", name, list.text, list.matches.found.size(),
                        first->text, first->matches.found.size());
      }
      if (list.skipped.size() == first->skipped.size() && list.skipped != first->skipped) {
        throw UserError("{}: the paths {} and {} miss different elements, so their values would not line up", name,
                        first->text, list.text);
      }
    }
    return first != nullptr ? first->matches.found.size() : 0;
  }

  void set_value(std::size_t field, const json::Value& value) {
    if (value.kind == json::Kind::null) return;
    Cell& target = cell(field);
    target.kind = value.kind == json::Kind::number ? Cell::Kind::number : Cell::Kind::text;
    if (value.kind == json::Kind::string) {
      target.text = value.text;
    } else if (value.kind == json::Kind::number && is_numeric(settings_.fields[field].type)) {
      const bool has_exponent = value.text.find_first_of("eE") != std::string_view::npos;
      const auto number = has_exponent ? Decimal::parse(value.text) : std::nullopt;
      number ? target.text = number->to_string() : target.text = value.text;
    } else {
      json::append_value(value, target.text);
    }
  }

  void read(const Source& source) override {
    const json::Document document(text_of(source), source.name);
    for (List& list : lists_) fill(list, document.root(), source.name);
    const std::size_t size = common_size(source.name);
    std::int64_t records = 0;
    for (std::size_t at = 0; at < size; ++at) {
      bool is_record = false;
      for (std::size_t field = 0; field < lists_.size(); ++field) {
        const std::vector<json::Match>& found = lists_[field].matches.found;
        if (found.empty()) continue;
        is_record |= found[at].gap != Gap::scanned;
        if (found[at].value != nullptr) set_value(field, *found[at].value);
      }
      if (is_record && !end_record(++records)) return;
    }
    if (records == 0) end_record(1);
  }

  const Settings& settings_;
  std::vector<List> lists_;
};

const StepRegistration<JsonInput, Settings> registration({
    .id = "JsonInput",
    .label = "JSON input",
    .category = "Input",
    .summary = "Reads JSON from files or a field. Each field's JSONPath gives a list, and the lists side by side are "
               "the rows.",
});

}  // namespace
}  // namespace samovar::engine
