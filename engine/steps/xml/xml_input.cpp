#include "engine/steps/files/document_input.h"
#include "engine/steps/xml/xml_tree.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Positions = FileListSettings::Cells;

struct PositionedField : ExtractedField {
  Positions positions;

  void declare(meta::Form& form) {
    ExtractedField::declare(form);
    form.list(positions, {"positions/position", "The way to the value: E=element/1, A=attribute/1 or R=row/1",
                          meta::Code{"position_code"}});
  }
};

struct Settings : DocumentSettings {
  Positions positions;
  int skipped_rows = 0;
  std::vector<PositionedField> fields;

  void declare(meta::Form& form) {
    allows_no_files = false;
    adds_result_files = true;
    declare_rows(form);
    form.list(positions, {"positions/position", "Names of the elements from the top down to a row's",
                          meta::Code{"input_position"}});
    form.integer(skipped_rows, {"skip", "Rows to pass over in each file"});
    form.ignored({"file_base_uri", "Base of relative addresses"});
    form.ignored({"ignore_entities", "Ignore external entities"});
    form.ignored({"namespace_aware", "Heed namespaces"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
  }
};

struct Move {
  enum class To { element, attribute, own_text };

  To to = To::element;
  std::string name;
  int number = 1;
};

Move parse_move(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view code = meta::trimmed(text.substr(0, equals));
  const std::size_t kind = code.size() == 1 ? std::string_view("EARear").find(code) : std::string_view::npos;
  if (equals == std::string_view::npos || kind == std::string_view::npos) {
    throw UserError("the position '{}' does not start with E=, A= or R=", text);
  }
  const std::vector<std::string_view> parts = meta::split(meta::trimmed(text.substr(equals + 1)), '/');
  const int number = parts.size() > 1 ? meta::parse_integer<int>(parts[1]).value_or(1) : 1;
  return {static_cast<Move::To>(kind % 3), std::string(parts.front()), number};
}

/// The first such element from `node` on. As in Kettle, names match in any letter case.
const xmlNode* find_element(const xmlNode* node, std::string_view name) {
  for (; node != nullptr; node = node->next) {
    if (node->type == XML_ELEMENT_NODE && meta::equal_ignoring_ascii_case(xml::full_name(node->ns, node->name), name)) {
      break;
    }
  }
  return node;
}

std::string attribute_of(const xmlNode& node, std::string_view name) {
  const xmlAttr* attribute = node.type == XML_ELEMENT_NODE ? node.properties : nullptr;
  for (; attribute != nullptr; attribute = attribute->next) {
    if (xml::full_name(attribute->ns, attribute->name) == name) return xml::content_of(*attribute);
  }
  return "";
}

std::string value_at(const xmlNode* node, const std::vector<Move>& moves) {
  if (moves.empty()) return "";
  for (const Move& move : moves) {
    if (move.to == Move::To::attribute) return attribute_of(*node, move.name);
    if (move.to == Move::To::own_text) break;
    node = find_element(node->children, move.name);
    for (int number = 1; number < move.number && node != nullptr; ++number) node = find_element(node->next, move.name);
    if (node == nullptr) return "";
  }
  std::string text;
  for (const xmlNode* child = node->children; child != nullptr; child = child->next) {
    if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE) text += xml::text_of(child->content);
  }
  return text;
}

class XmlInput final : public DocumentInput {
 public:
  XmlInput(const Settings& settings, StepContext& context)
      : DocumentInput(settings, {settings.fields.begin(), settings.fields.end()},
                      {.error_code = "XMLInput001", .file_name_length = 100, .lists_files_when_opened = true}, context),
        settings_(settings) {
    if (settings.positions.empty()) throw UserError("the elements that become rows are not named");
    for (const PositionedField& field : settings.fields) {
      std::vector<Move>& moves = ways_.emplace_back();
      for (const auto& position : field.positions) moves.push_back(parse_move(position.text));
    }
  }

 private:
  void read(const Source& source) override {
    require_holdable(source);
    const xml::Tree tree = xml::parse(*bytes_of(source), {source.name});
    const auto* document = reinterpret_cast<const xmlNode*>(tree.get());
    const xmlNode* item = document;
    for (const auto& position : settings_.positions) {
      if (item != nullptr) item = find_element(item->children, position.text);
    }
    for (int number = 0; item != nullptr; item = find_element(item->next, settings_.positions.back().text)) {
      if (number++ < settings_.skipped_rows) continue;
      // When the top element is the one row, the fields' ways start above it.
      const xmlNode* start = settings_.positions.size() == 1 ? document : item;
      for (std::size_t field = 0; field < ways_.size(); ++field) set_text(field, value_at(start, ways_[field]));
      if (!end_record(xmlGetLineNo(item))) return;
    }
  }

  const Settings& settings_;
  std::vector<std::vector<Move>> ways_;
};

const StepRegistration<XmlInput, Settings> registration({
    .id = "XMLInput",
    .label = "XML input",
    .category = "Deprecated",
    .summary = "Makes a row of each repeated element of XML files, finding values by names and positions.",
});

}  // namespace
}  // namespace samovar::engine
