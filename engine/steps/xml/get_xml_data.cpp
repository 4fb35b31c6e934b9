#include <algorithm>
#include <ranges>

#include "engine/steps/files/document_input.h"
#include "engine/steps/xml/xml_markup.h"
#include "engine/steps/xml/xpath.h"
#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct XmlField : ExtractedField {
  std::string path;
  bool is_attribute = false;
  bool gives_markup = false;

  void declare(meta::Form& form) {
    ExtractedField::declare(form);
    form.text(path, {"xpath", "XPath from the row's node"});
    form.choice(is_attribute, {"element_type", "What the path's last name is", meta::Code{"element_type"}},
                {{"node", false}, {"attribute", true}, {"attribut", true}});
    form.choice(gives_markup, {"result_type", "The node's text, or its XML", meta::Code{"result_type"}},
                {{"valueof", false}, {"singlenode", true}});
  }
};

/// Kettle's choice of encoding is left out: there too, the document's own declaration counts.
struct Settings : DocumentSettings {
  std::string loop_path;
  std::string prune_path;
  bool hides_default_namespaces = false;
  bool drops_comments = false;
  bool has_tokens = false;
  std::vector<XmlField> fields;

  void declare(meta::Form& form) {
    declare_tree_source(form, "XmlField");
    form.text(loop_path, {"loopxpath", "XPath of the nodes that become rows"});
    form.text(prune_path, {"prunePath", "Path of the elements to hold one at a time, for large files"});
    form.flag(hides_default_namespaces, {"namespaceaware", "Plain names match in a default namespace"});
    form.flag(drops_comments, {"ignorecomments", "Ignore comments"});
    form.flag(has_tokens, {"usetoken", "In a path, @_name- is the value of an earlier field"});
    form.unsupported({"validating", "Validate against the DTD or schema"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.ignored({"encoding", "Encoding"});
  }
};

std::string from_top(std::string_view path) {
  path = meta::trimmed(path);
  return fmt::format("{}{}", path.empty() || path.starts_with('/') || path.starts_with('(') ? "" : "/", path);
}

class GetXmlData final : public DocumentInput, xml::Listener {
 public:
  GetXmlData(const Settings& settings, StepContext& context)
      : DocumentInput(settings, {settings.fields.begin(), settings.fields.end()}, {"GetXMLData001"}, context),
        settings_(settings),
        is_token_(settings.fields.size()) {
    const std::string loop_path = from_top(context.expand(settings.loop_path));
    if (loop_path.empty()) throw CannotStart("no loop XPath is given");
    loop_ = xpaths_.compile(loop_path);
    for (const XmlField& field : settings.fields) {
      try {
        paths_.push_back(xpaths_.compile(path_of(field)));
      } catch (const UserError& error) {
        throw UserError("field '{}': {}", field.name, error.what());
      }
    }
    const std::string prune_path = settings.from_field ? "" : from_top(context.expand(settings.prune_path));
    loops_over_pruned_ = prune_path == loop_path;
    for (const std::string_view name : meta::split(prune_path, '/') | std::views::drop(1)) {
      pruned_names_.emplace_back(name.substr(name.find(':') + 1));
    }
  }

 private:
  static std::string variable_for(std::size_t field) { return fmt::format("field{}", field); }

  /// A token becomes a variable, so that no value can be taken for a part of the path.
  std::string path_of(const XmlField& field) {
    std::string path = context().expand(field.path);
    if (const std::size_t last = path.rfind('/') + 1; field.is_attribute && path[last] != '@') path.insert(last, "@");
    for (std::size_t at = 0; settings_.has_tokens && (at = path.find("@_", at)) != std::string::npos; ++at) {
      const std::size_t end = path.find('-', at);
      if (end == std::string::npos) break;
      const std::string name = path.substr(at + 2, end - at - 2);
      const auto is_named = [&](const XmlField& other) { return meta::name_key(other.name) == meta::name_key(name); };
      const auto place =
          static_cast<std::size_t>(std::ranges::find_if(settings_.fields, is_named) - settings_.fields.begin());
      if (place >= paths_.size()) throw UserError("the token @_{}- names no earlier field", name);
      is_token_[place] = true;
      path.replace(at, end + 1 - at, fmt::format("${} ", variable_for(place)));
    }
    return path;
  }

  void read(const Source& source) override {
    if (pruned_names_.empty()) require_holdable(source);
    name_ = source.name;
    has_pruned_ = false;
    xpaths_.forget_prefixes();
    const xml::Tree tree =
        xml::parse(*bytes_of(source), {source.name, !source.is_undecoded(), settings_.drops_comments, this});
    if (!tree || has_pruned_) return;
    xmlXPathOrderDocElems(tree.get());
    write_records(*tree);
  }

  Next started(xmlNode& element, int /*line*/) override {
    xpaths_.learn_prefixes(element);
    if (settings_.hides_default_namespaces) xml::hide_default_namespace(element);
    return Next::go_on;
  }

  Next ended(xmlNode& element, int /*line*/) override {
    if (pruned_names_.empty() || !is_pruned(element)) return Next::go_on;
    has_pruned_ = true;
    const bool wants_more = loops_over_pruned_ ? write_record(element) : write_records(*element.doc);
    return wants_more && !context().stop_token().stop_requested() ? Next::drop : Next::stop;
  }

  bool is_pruned(const xmlNode& element) const {
    const xmlNode* node = &element;
    for (const std::string& name : std::views::reverse(pruned_names_)) {
      if (node->type != XML_ELEMENT_NODE || xml::text_of(node->name) != name) return false;
      node = node->parent;
    }
    return node->type == XML_DOCUMENT_NODE;
  }

  bool write_records(xmlDoc& tree) {
    const xml::XPaths::Nodes nodes = naming_source([&] { return xpaths_.select(loop_, tree); });
    return std::ranges::all_of(nodes, [&](xmlNode* node) { return write_record(*node); });
  }

  bool write_record(xmlNode& node) {
    for (std::size_t field = 0; field < paths_.size(); ++field) {
      cell(field) = {Cell::Kind::text, naming_source([&] { return text_of(field, node); })};
      if (!is_token_[field]) continue;
      xpaths_.set_variable(variable_for(field), std::string(trimmed(cell(field).text, settings_.fields[field].trim)));
    }
    return end_record(xmlGetLineNo(&node));
  }

  std::string text_of(std::size_t field, xmlNode& node) {
    if (!settings_.fields[field].gives_markup) return xpaths_.text(paths_[field], node);
    std::string text;
    const xml::XPaths::Nodes found = xpaths_.select(paths_[field], node);
    if (found.first() != nullptr) markup_.append_node(*found.first(), text);
    return text;
  }

  template <typename Action>
  std::invoke_result_t<Action> naming_source(const Action& action) const {
    try {
      return action();
    } catch (const UserError& error) {
      throw UserError("{}: {}", name_, error.what());
    }
  }

  const Settings& settings_;
  xml::XPaths xpaths_;
  xml::Markup markup_{xml::Markup::Style::single_node};
  xml::XPaths::Expression loop_;
  std::vector<xml::XPaths::Expression> paths_;
  std::vector<bool> is_token_;
  std::vector<std::string> pruned_names_;
  bool loops_over_pruned_ = false;
  bool has_pruned_ = false;
  std::string_view name_;
};

const StepRegistration<GetXmlData, Settings> registration({
    .id = "getXMLData",
    .label = "Get data from XML",
    .category = "Input",
    .summary = "Reads XML from files or a field. One XPath selects the rows' nodes, and another gives each field.",
});

}  // namespace
}  // namespace samovar::engine
