#include "meta/connections.h"

#include <algorithm>

#include <fmt/core.h>

#include "meta/references.h"
#include "meta/secret_patterns.h"
#include "meta/text.h"
#include "meta/variable_syntax.h"

namespace samovar::meta {
namespace {

void add_setting(ConnectionSettings& settings, std::string name, std::string_view value) {
  if (trimmed(value).empty() || (names_secret(name) && !is_flag(value))) return;
  settings[std::move(name)] = without(value, find_inline_secrets(value));
}

void add_settings(ConnectionSettings& settings, const Element& parent, const std::string& prefix) {
  for (const Element& element : parent.children) {
    if (const Element* code = element.find("code")) {
      add_setting(settings, code->text, element.text_at("attribute"));
    } else if (element.children.empty()) {
      add_setting(settings, prefix + name_key(element.name), element.text);
    } else {
      add_settings(settings, element, prefix + name_key(element.name) + "/");
    }
  }
}

/// Log tables, the maximum date and dependencies: each is a connection beside a table.
void add_table_uses(std::vector<const Element*>& uses, const Element& parent) {
  for (const Element& element : parent.children) {
    if (element.name == "step" || element.name == "entries") continue;
    const Element* connection = element.find("connection");
    if (connection != nullptr && !element.text_at("table").empty()) uses.push_back(connection);
    if (element.name == "logconnection" && !parent.text_at("logtable").empty()) uses.push_back(&element);
    add_table_uses(uses, element);
  }
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : escape_xml(text)) line += letter == '\n' ? "&#10;" : std::string(1, letter);
  return line;
}

std::string markup_of(const Element& element) {
  std::string inner = element.children.empty() ? on_one_line(element.text) : "";
  for (const Element& child : element.children) inner += markup_of(child);
  return fmt::format("<{0}>{1}</{0}>", element.name, inner);
}

}  // namespace

ConnectionSettings settings_of_connection(const Element& connection) {
  ConnectionSettings settings;
  add_settings(settings, connection, "");
  settings.erase("name");
  // Kettle writes the port twice, and the attribute counts.
  if (auto port = settings.extract("PORT_NUMBER")) settings["port"] = std::move(port.mapped());
  settings.try_emplace("access", "Native");
  for (const char* code : {"access", "type"}) settings[code] = name_key(settings[code]);
  return settings;
}

std::vector<std::string> differences(const ConnectionSettings& left, const ConnectionSettings& right) {
  std::vector<std::pair<std::string, std::string>> unmatched;
  std::ranges::set_symmetric_difference(left, right, std::back_inserter(unmatched));
  std::vector<std::string> names;
  for (auto& [name, value] : unmatched) {
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return names;
}

std::vector<NamedConnection> find_connections(const Document& document, const NodeTypes& types) {
  std::map<std::string, NamedConnection> by_key;
  const auto named = [&](std::string_view name) -> NamedConnection& {
    return by_key.try_emplace(name_key(name), NamedConnection{name}).first->second;
  };
  for (const Element* copy : document.root().find_all("connection"))
    named(copy->text_at("name")).copies.push_back(copy);

  std::vector<const Element*> uses;
  for (const Reference& reference : find_references(document, types)) {
    if (reference.role == Role::connection) uses.push_back(reference.element);
  }
  add_table_uses(uses, document.root());
  for (const Element* use : uses) {
    if (NamedConnection& connection = named(use->text); connection.first_use == nullptr) connection.first_use = use;
  }

  std::vector<NamedConnection> found;
  for (auto& [key, connection] : by_key) {
    const bool is_fixed = !trimmed(key).empty() && !has_variable(key);
    if (is_fixed || !connection.copies.empty()) found.push_back(std::move(connection));
  }
  return found;
}

std::string connection_markup(const Element& connection, std::string_view name) {
  std::string markup = fmt::format("<connection><name>{}</name>", on_one_line(name));
  for (const Element& child : connection.children) {
    if (!equal_ignoring_ascii_case(child.name, "name")) markup += markup_of(child);
  }
  return markup + "</connection>";
}

}  // namespace samovar::meta
