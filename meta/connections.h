#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "meta/document.h"
#include "meta/node_type.h"

/// Database connections, as a `.kdb` file holds one and a transformation or job embeds copies. Kettle matches their
/// names in any letter case.
namespace samovar::meta {

/// What a connection says, by setting, without its name, its passwords and the ways of writing the same thing.
using ConnectionSettings = std::map<std::string, std::string>;

/// The element must have placeholders for its secrets.
ConnectionSettings settings_of_connection(const Element& connection);

/// The names of the settings that are not the same in both.
std::vector<std::string> differences(const ConnectionSettings& left, const ConnectionSettings& right);

/// A connection that a document embeds, names or both.
struct NamedConnection {
  std::string_view name;
  std::vector<const Element*> copies;  ///< If there are several, the last counts.
  const Element* first_use = nullptr;  ///< In a step, an entry or a log table.
};

/// In the order of their names' keys. A name that is built from variables is left out, unless a copy has it.
std::vector<NamedConnection> find_connections(const Document& document, const NodeTypes& types);

/// The connection's markup under another name, on one line.
std::string connection_markup(const Element& connection, std::string_view name);

}  // namespace samovar::meta
