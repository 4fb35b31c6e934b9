#include "engine/steps/mapping/template_editor.h"

#include <algorithm>

#include "engine/runtime/registry.h"
#include "engine/steps/mapping/injection_keys.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Element;
using Shape = meta::Setting::Shape;

/// The child of this name that `skipped` others come before. It is made if need be.
Element& child(Element& parent, std::string_view name, std::size_t skipped = 0) {
  for (Element& element : parent.children) {
    if (meta::equal_ignoring_ascii_case(element.name, name) && skipped-- == 0) return element;
  }
  parent.children.insert(parent.children.end(), skipped + 1, Element{.name = std::string(name)});
  return parent.children.back();
}

Element& at(Element& top, std::string_view path, std::size_t skipped = 0) {
  if (path.empty()) return top;
  const std::size_t slash = path.rfind('/');
  return child(at(top, path.substr(0, slash == std::string_view::npos ? 0 : slash)), path.substr(slash + 1), skipped);
}

/// A setting, and the list that it is in, if any.
std::pair<const meta::Setting*, const meta::Setting*> find_setting(std::span<const meta::Setting> settings,
                                                                   std::string_view path) {
  for (const meta::Setting& setting : settings) {
    if (setting.shape != Shape::list && meta::equal_ignoring_ascii_case(setting.about.path, path))
      return {&setting, nullptr};
    for (const meta::Setting& item : setting.items) {
      const std::string whole =
          fmt::format("{}{}{}", setting.about.path, item.about.path.empty() ? "" : "/", item.about.path);
      if (meta::equal_ignoring_ascii_case(whole, path)) return {&item, &setting};
    }
  }
  return {};
}

void set(Element& element, const meta::Setting& setting, const std::string& value) {
  if (setting.shape != Shape::tree) {
    element.text = value;
    return;
  }
  element.children = meta::XmlDocument(value, setting.about.label).root().children;
}

void write(const Element& element, std::string& xml) {
  xml += "<" + element.name;
  for (const auto& [name, value] : element.attributes) xml += fmt::format(R"( {}="{}")", name, meta::escape_xml(value));
  xml += element.children.empty() ? ">" + meta::escape_xml(element.text) : ">\n";
  for (const Element& inner : element.children) write(inner, xml);
  xml += "</" + element.name + ">\n";
}

Element texts(std::string name, std::initializer_list<std::pair<std::string, std::string_view>> parts) {
  Element element{.name = std::move(name)};
  for (const auto& [tag, text] : parts) at(element, tag).text = text;
  return element;
}

}  // namespace

Element& TemplateEditor::find_step(std::string_view name) {
  const auto found = std::ranges::find_if(root_.children, [&](const Element& element) {
    return element.name == "step" && meta::name_key(element.text_at("name")) == meta::name_key(name);
  });
  if (found == root_.children.end()) throw UserError("the template {} has no step '{}'", source_, name);
  return *found;
}

void TemplateEditor::inject(std::string_view step, std::string_view key, std::span<const std::string> values,
                            bool for_all) {
  Element& element = find_step(step);
  const std::string type_id(element.text_at("type"));
  const std::string path = injection_path(type_id, key).value_or(std::string(key));
  if (path.empty()) return;
  const meta::NodeType* type = Registry::instance().find(meta::Kind::transformation, type_id);
  const std::vector<meta::Setting> settings = type != nullptr ? type->settings() : std::vector<meta::Setting>();
  const auto [setting, list] = find_setting(settings, path);
  if (setting == nullptr) throw UserError("'{}' cannot be injected into the {} step '{}'", key, type_id, step);
  if (values.empty()) return;
  if (list == nullptr) {
    set(at(element, path), *setting, values.back());
    return;
  }
  const std::size_t items =
      for_all ? std::max<std::size_t>(1, element.find_all(list->about.path).size()) : values.size();
  for (std::size_t item = 0; item < items; ++item) {
    set(at(at(element, list->about.path, item), setting->about.path), *setting, values[for_all ? 0 : item]);
  }
}

void TemplateEditor::feed_from_result(std::string_view step) { at(find_step(step), "type").text = "RowsFromResult"; }

void TemplateEditor::copy_to_result(std::string_view step) {
  Element& source = find_step(step);
  const auto leaves_source = [&](const Element* hop) {
    return hop->text_at("from") == source.text_at("name") && hop->flag_at("enabled", true);
  };
  if (std::ranges::count_if(root_.find_all("order/hop"), leaves_source) > 1 && source.flag_at("distribute", true)) {
    throw UserError("the rows of '{}' cannot be read, since it deals them over several hops", step);
  }
  at(source, "distribute").text = "N";
  const std::string name = fmt::format("rows of {}", step);
  at(root_, "order").children.push_back(texts("hop", {{"from", step}, {"to", name}}));
  root_.children.push_back(texts("step", {{"name", name}, {"type", "RowsToResult"}}));
}

std::string TemplateEditor::bytes() const {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  write(root_, xml);
  return xml;
}

}  // namespace samovar::engine
