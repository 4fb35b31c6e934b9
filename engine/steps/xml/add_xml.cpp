#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_settings.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/xml/xml_markup.h"

namespace samovar::engine {
namespace {

struct ListedField : FieldSettings {
  std::string element;
  std::string null_text;
  bool is_attribute = false;
  std::string owner;

  void declare(meta::Form& form) {
    declare_field(form, meta::Role::field);
    form.text(element, {"element", "Name in the XML, if not the field's"});
    form.text(null_text, {"nullif", "Text for null"});
    form.flag(is_attribute, {"attribute", "Written as an attribute"});
    form.text(owner, {"attributeParentName", "Earlier element that gets the attribute, if not the top one",
                      meta::Code{"field_attributeName"}});
  }

  const std::string& xml_name() const { return element.empty() ? name : element; }

  /// As in Kettle, a number without a format has its digits grouped, and a date without one keeps its own.
  Field written(Field incoming) const {
    const bool is_time = incoming.type == Type::date || incoming.type == Type::timestamp;
    if (!is_numeric(incoming.type) && (!is_time || format.empty())) return incoming;
    Field listed = field();
    listed.type = incoming.type;
    if (format.empty()) listed.mask = "#,##0.###";
    return listed;
  }
};

struct Settings {
  std::string value_field;
  std::string top_element;
  std::string encoding = "UTF-8";
  bool omits_declaration = false;
  bool omits_nulls = false;
  std::vector<ListedField> fields;

  void declare(meta::Form& form) {
    form.text(value_field, {"valueName", "Field for the XML", meta::Role::new_field});
    form.text(top_element, {"xml_repeat_element", "Top element"});
    form.text(encoding, {"encoding", "Encoding that the XML must fit"});
    form.flag(omits_declaration, {"file/omitXMLheader", "Leave out the XML declaration"});
    form.flag(omits_nulls, {"file/omitNullValues", "Leave out the fields that are null"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
  }
};

class AddXml final : public BatchStep {
 public:
  AddXml(const Settings& settings, StepContext& context)
      : settings_(settings),
        encoding_(context.expand(settings.encoding)),
        declaration_(settings.omits_declaration ? "" : xml::declaration(encoding_)) {
    xml::checked_name(settings.top_element);
    for (const ListedField& listed : settings.fields) {
      xml::checked_name(listed.xml_name());
      const std::size_t column = context.input().require(listed.name);
      fields_.emplace_back(column, listed.written(context.input()[column]), context.value_options());
    }
    context.output().add({settings.value_field, Type::string});
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    Batch texts{batch.rows};
    for (const xml::WrittenField& field : fields_) texts.columns.push_back(field.texts(batch, errors));
    xml::Markup markup(xml::Markup::Style::document, encoding_);
    Column documents(Type::string);
    std::vector<Node> nodes;
    std::string text;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      arrange(texts, row, nodes);
      append_document(nodes, markup, text = declaration_);
      documents.push(documents.keep(text));
    }
    Batch result = batch;
    result.add(std::move(documents));
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  /// An element or, with no name, text that stands in the top element itself.
  struct Node {
    std::string_view name;
    std::string_view text;
    std::map<std::string_view, std::string_view> attributes;
  };

  /// The top element, and then its children.
  void arrange(const Batch& texts, std::size_t row, std::vector<Node>& nodes) const {
    nodes.assign(1, {settings_.top_element});
    for (std::size_t at = 0; at < fields_.size(); ++at) {
      const ListedField& listed = settings_.fields[at];
      const bool is_null = texts[at].is_null(row);
      if (is_null && settings_.omits_nulls) continue;
      const std::string_view value = is_null ? std::string_view(listed.null_text) : text_in(texts.columns[at], row);
      const std::string_view name = listed.xml_name();
      if (!listed.is_attribute) {
        nodes.push_back({name == settings_.top_element ? std::string_view() : name, value});
        continue;
      }
      const auto owner =
          listed.owner.empty() ? nodes.end() : std::ranges::find(nodes, std::string_view(listed.owner), &Node::name);
      (owner != nodes.end() ? *owner : nodes.front()).attributes[name] = value;
    }
  }

  static void append_document(std::span<const Node> nodes, xml::Markup& markup, std::string& out) {
    const auto append_start = [&](const Node& node, std::string_view end) {
      out.append("<").append(node.name);
      for (const auto& [name, value] : node.attributes) markup.append_attribute(name, value, out);
      out += end;
    };
    append_start(nodes.front(), nodes.size() == 1 ? "/>" : ">");
    for (const Node& child : nodes.subspan(1)) {
      if (!child.name.empty()) append_start(child, ">");
      markup.append_text(child.text, out);
      if (!child.name.empty()) out.append("</").append(child.name).append(">");
    }
    if (nodes.size() > 1) out.append("</").append(nodes.front().name).append(">");
  }

  const Settings& settings_;
  std::string encoding_;
  std::string declaration_;
  std::vector<xml::WrittenField> fields_;
};

const StepRegistration<AddXml, Settings> registration({
    .id = "AddXML",
    .label = "Add XML",
    .category = "Transform",
    .summary = "Adds a field that holds chosen values of the row as one XML element.",
});

}  // namespace
}  // namespace samovar::engine
