#include "engine/steps/xml/xml_markup.h"

#include <algorithm>

#include "engine/value/characters.h"

namespace samovar::engine::xml {
namespace {

bool has_forbidden_character(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r'; };
  return std::ranges::any_of(text, is_control) || text.find("\xEF\xBF\xBE") != std::string_view::npos ||
         text.find("\xEF\xBF\xBF") != std::string_view::npos;
}

}  // namespace

std::string checked_name(const std::string& name) {
  if (xmlValidateName(characters(name), 0) != 0) {
    throw UserError("'{}' cannot be the name of an XML element or attribute", name);
  }
  return name;
}

std::string declaration(std::string_view encoding) {
  return fmt::format(R"(<?xml version="1.0" encoding="{}"?>)", encoding);
}

ColumnPtr WrittenField::texts(const Batch& batch, std::vector<RowError>& errors) const {
  ColumnPtr column = to_text_(batch.columns[column_], errors);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (!has_forbidden_character(column->values<std::string_view>()[row])) continue;
    errors.push_back(
        {row, name_, fmt::format("{:?} holds a character that XML forbids", describe_value(*column, row))});
  }
  return column;
}

Markup::Markup(Style style, std::string_view encoding) : style_(style) {
  if (!meta::Recoder::is_utf8(encoding)) recoder_.emplace("UTF-8", encoding);
}

bool Markup::can_encode(std::string_view character) {
  if (const auto known = encodable_.find(character); known != encodable_.end()) return known->second;
  std::string_view rest = character;
  std::string encoded;
  return encodable_[std::string(character)] = recoder_->recode(rest, encoded) == meta::Recoder::Outcome::done;
}

void Markup::append_escaped(std::string_view text, bool in_attribute, std::string& out) {
  while (!text.empty()) {
    const char letter = text.front();
    if (recoder_ && static_cast<unsigned char>(letter) >= 0x80) {
      const std::string_view before = text;
      const std::uint32_t code = take_character(text);
      const std::string_view character = before.substr(0, before.size() - text.size());
      can_encode(character) ? out += character : out += fmt::format("&#x{:x};", code);
      continue;
    }
    text.remove_prefix(1);
    if (letter == '<') {
      out += "&lt;";
    } else if (letter == '&') {
      out += "&amp;";
    } else if (letter == '>' && (style_ != Style::file || out.ends_with("]]"))) {
      out += "&gt;";
    } else if (letter == '"' && in_attribute) {
      out += style_ == Style::document ? "&#34;" : "&quot;";
    } else if (letter == '\r' || (in_attribute && (letter == '\n' || letter == '\t'))) {
      out += style_ == Style::file ? fmt::format("&#x{:x};", int{letter}) : fmt::format("&#x{:X};", int{letter});
    } else {
      out += letter;
    }
  }
}

void Markup::append_attribute(std::string_view name, std::string_view value, std::string& out) {
  out.append(" ").append(name).append("=\"");
  append_escaped(value, true, out);
  out += '"';
}

void Markup::declare(const xmlNs* space, std::string& out) {
  if (space == nullptr || text_of(space->prefix) == "xml") return;
  const xmlNs* in_force = nullptr;
  for (const xmlNs* earlier : declared_) {
    if (text_of(earlier->prefix) == text_of(space->prefix)) in_force = earlier;
  }
  if (text_of(in_force != nullptr ? in_force->href : nullptr) == text_of(space->href)) return;
  declared_.push_back(space);
  append_attribute(space->prefix != nullptr ? fmt::format("xmlns:{}", text_of(space->prefix)) : "xmlns",
                   text_of(space->href), out);
}

void Markup::append_element(const xmlNode& element, std::string& out) {
  const std::size_t declared_above = declared_.size();
  const std::string name = full_name(element.ns, element.name);
  out.append("<").append(name);
  declare(namespace_of(element), out);
  for (const xmlNs* space = element.nsDef; space != nullptr; space = space->next) declare(space, out);
  std::vector<std::pair<std::string, std::string>> attributes;
  for (const xmlAttr* attribute = element.properties; attribute != nullptr; attribute = attribute->next) {
    declare(attribute->ns, out);
    attributes.emplace_back(full_name(attribute->ns, attribute->name), content_of(*attribute));
  }
  if (style_ == Style::document) std::ranges::sort(attributes);
  for (const auto& [key, value] : attributes) append_attribute(key, value, out);

  out += element.children == nullptr ? "/>" : ">";
  for (const xmlNode* child = element.children; child != nullptr; child = child->next) append_node(*child, out);
  if (element.children != nullptr) out.append("</").append(name).append(">");
  declared_.resize(declared_above);
}

void Markup::append_node(const xmlNode& node, std::string& out) {
  switch (node.type) {
    case XML_ELEMENT_NODE: append_element(node, out); break;
    case XML_DOCUMENT_NODE:
      for (const xmlNode* child = node.children; child != nullptr; child = child->next) append_node(*child, out);
      break;
    case XML_ATTRIBUTE_NODE: {
      const auto& attribute = reinterpret_cast<const xmlAttr&>(node);
      std::string text;
      append_attribute(full_name(attribute.ns, attribute.name), content_of(attribute), text);
      out.append(text, 1);
      break;
    }
    case XML_CDATA_SECTION_NODE:
      if (style_ == Style::single_node && text_of(node.content).find("]]>") == std::string_view::npos) {
        out += fmt::format("<![CDATA[{}]]>", text_of(node.content));
        break;
      }
      [[fallthrough]];
    case XML_TEXT_NODE: append_text(text_of(node.content), out); break;
    case XML_COMMENT_NODE: out += fmt::format("<!--{}-->", text_of(node.content)); break;
    case XML_PI_NODE: out += fmt::format("<?{} {}?>", text_of(node.name), text_of(node.content)); break;
    default: break;
  }
}

}  // namespace samovar::engine::xml
