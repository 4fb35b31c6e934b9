#include <utility>

#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/xml/xml_markup.h"
#include "engine/steps/xml/xpath.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string target_step;
  std::string target_field;
  std::string source_step;
  std::string source_field;
  std::string path;
  bool is_complex = false;
  std::string key_field;
  std::string result_field;
  std::string encoding = "UTF-8";
  bool omits_declaration = false;
  bool omits_empty_elements = false;

  void declare(meta::Form& form) {
    form.text(target_step, {"targetXMLstep", "Step whose first row has the document", meta::Role::info_step});
    form.text(target_field, {"targetXMLfield", "Field with the document"});
    form.text(source_step, {"sourceXMLstep", "Step whose rows have the parts to add", meta::Role::info_step});
    form.text(source_field, {"sourceXMLfield", "Field with the part"});
    form.text(path, {"targetXPath", "XPath of the element that gets the parts"});
    form.flag(is_complex, {"complexJoin", "In the XPath, ? stands for a value of each part's row"});
    form.text(key_field, {"joinCompareField", "Field with that value"});
    form.text(result_field, {"valueXMLField", "Field for the joined document", meta::Role::new_field});
    form.text(encoding, {"encoding", "Encoding that the XML must fit"});
    form.flag(omits_declaration, {"omitXMLHeader", "Leave out the XML declaration"});
    form.flag(omits_empty_elements, {"omitNullValues", "Remove elements that have no content and no attribute"});
  }
};

/// A `?` in quotes becomes the variable `$key`, so that the value stays text. Any other is replaced by `bare`.
std::string path_with_key(std::string_view path, std::string_view bare) {
  std::string result;
  while (!path.empty()) {
    const char first = path.front();
    const std::size_t close = first == '\'' || first == '"' ? path.find(first, 1) : std::string_view::npos;
    const std::string_view token = path.substr(0, close == std::string_view::npos ? 1 : close + 1);
    path.remove_prefix(token.size());
    if (token.size() == 1 || token.find('?') == std::string_view::npos) {
      result += token == "?" ? bare : token;
      continue;
    }
    result += " concat(";
    for (const char letter : token) result += letter == '?' ? fmt::format("{0},$key,{0}", first) : std::string{letter};
    result += ')';
  }
  return result;
}

void remove_empty_elements(xmlNode& parent) {
  for (xmlNode* next = parent.children; next != nullptr;) {
    xmlNode& node = *std::exchange(next, next->next);
    if (node.type != XML_ELEMENT_NODE) continue;
    remove_empty_elements(node);
    if (node.children == nullptr && node.properties == nullptr && node.nsDef == nullptr) xml::remove(node);
  }
}

class XmlJoin final : public StreamStep, xml::Listener {
 public:
  XmlJoin(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        target_(context.info(settings.target_step)),
        source_(context.info(settings.source_step)),
        documents_(settings.target_field, context, target_),
        parts_(settings.source_field, context, source_) {
    if (settings.is_complex) keys_.emplace(settings.key_field, context, source_);
    context.output() = context.input(target_);
    context.output().add({settings.result_field, Type::string});
  }

  void run(Streams& streams) override {
    const std::optional<Batch> targets = streams.read(target_);
    if (!targets) return;
    const xml::Tree tree = parse(text_in(documents_(*targets), 0), fmt::format("field '{}'", settings_.target_field));
    xmlNode* const fixed_parent = keys_ ? nullptr : &find_parent(*tree, settings_.path, "");
    for (std::size_t parts_read = 0; const auto batch = streams.read(source_);) {
      const ColumnPtr parts = parts_(*batch);
      const ColumnPtr keys = keys_ ? (*keys_)(*batch) : nullptr;
      for (std::size_t row = 0; row < batch->rows; ++row) {
        streams.flush();
        const std::string name = fmt::format("row {}, field '{}'", ++parts_read, settings_.source_field);
        const xml::Tree part = parse(text_in(parts, row), name);
        xmlNode* const parent = keys ? &parent_for(*tree, text_in(keys, row)) : fixed_parent;
        xmlAddChild(parent, xmlDocCopyNode(xmlDocGetRootElement(part.get()), tree.get(), 1));
      }
    }
    streams.row().copy(*targets, 0);
    push_text(markup_of(*tree), streams.row()[targets->columns.size()]);
    streams.end_row();

    std::size_t unused = targets->rows - 1;
    while (const auto more = streams.read(target_)) unused += more->rows;
    if (unused > 0) context_.log().minimal("Left out: {} rows of '{}' after its first", unused, settings_.target_step);
  }

 private:
  Next started(xmlNode& element, int /*line*/) override {
    xpaths_.learn_prefixes(element);
    xml::hide_default_namespace(element);
    return Next::go_on;
  }

  xml::Tree parse(std::string_view text, std::string_view name) {
    return xml::parse(*source_of(std::string(text)), {name, true, false, this});
  }

  xmlNode& parent_for(xmlDoc& tree, std::string_view key) {
    xpaths_.set_variable("key", std::string(key));
    return find_parent(tree, path_with_key(settings_.path, key), fmt::format(" for the value '{}'", key));
  }

  xmlNode& find_parent(xmlDoc& tree, const std::string& path, std::string_view occasion) {
    if (!path_.compiled || path_.text != path) path_ = xpaths_.compile(path);
    const xml::XPaths::Nodes found = xpaths_.select(path_, tree);
    if (found.first() == nullptr || found.first()->type != XML_ELEMENT_NODE) {
      throw UserError("the XPath {} finds no element{}", settings_.path, occasion);
    }
    int depth = 0;
    for (const xmlNode* node = found.first(); node != nullptr; node = node->parent) ++depth;
    if (depth > xml::max_depth) throw UserError("elements would be nested more than {} deep", xml::max_depth);
    return *found.first();
  }

  std::string markup_of(xmlDoc& tree) const {
    if (settings_.omits_empty_elements) remove_empty_elements(*xmlDocGetRootElement(&tree));
    const std::string encoding = context_.expand(settings_.encoding);
    std::string text = settings_.omits_declaration ? "" : xml::declaration(encoding);
    xml::Markup markup(xml::Markup::Style::document, encoding);
    for (const xmlNode* node = tree.children; node != nullptr; node = node->next) markup.append_node(*node, text);
    return text;
  }

  const Settings& settings_;
  StepContext& context_;
  Input target_;
  Input source_;
  FieldText documents_;
  FieldText parts_;
  std::optional<FieldText> keys_;
  xml::XPaths xpaths_;
  xml::XPaths::Expression path_;
};

const StepRegistration<XmlJoin, Settings> registration({
    .id = "XMLJoin",
    .label = "XML join",
    .category = "Joins",
    .summary = "Puts the XML of many rows into one document, at the place that an XPath selects, and gives one row.",
});

}  // namespace
}  // namespace samovar::engine
