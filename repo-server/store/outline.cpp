#include "repo-server/store/outline.h"

#include "meta/text.h"
#include "repo-server/store/sql/inserter.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_text_bytes = 65536;
constexpr std::size_t max_key_bytes = 255;

/// Cut between characters. The whole text is in the blob.
std::string clipped(std::string_view text) {
  text = text.substr(0, max_text_bytes);
  return std::string(
      text.size() < max_text_bytes ? text : text.substr(0, meta::find_invalid_utf8(text).value_or(text.size())));
}

std::string_view name_of(meta::Hop::When when) {
  if (when == meta::Hop::When::always) return "always";
  return when == meta::Hop::When::on_true ? "on true" : "on false";
}

std::string_view name_of(meta::Role role) {
  if (role == meta::Role::connection) return "connection";
  if (role == meta::Role::table) return "table";
  return role == meta::Role::file_read ? "file read" : "file written";
}

std::string name_key_of(std::string_view target) {
  return meta::name_key(target.substr(target.find_last_of("/\\") + 1)).substr(0, max_key_bytes);
}

}  // namespace

Outline::Outline(const meta::Document& document, const meta::NodeTypes& types)
    : name(clipped(document.name())), description(clipped(document.info().text_at("description"))) {
  for (const meta::Node& node : document.nodes()) nodes.push_back({clipped(node.name), clipped(node.type), node.copy});
  for (const meta::Hop& hop : document.hops()) {
    hops.push_back({clipped(hop.from), hop.from_copy, clipped(hop.to), hop.to_copy, hop.enabled, name_of(hop.when)});
  }
  for (const meta::Parameter& parameter : document.parameters()) {
    parameters.push_back({clipped(parameter.name), clipped(parameter.default_value), clipped(parameter.description)});
  }
  const meta::Node* first = document.nodes().data();
  for (const meta::Call& call : meta::find_calls(document, types)) {
    if (call.callee.by() == meta::Callee::By::nothing) continue;
    references.push_back({call.node - first, meta::name_of(call.callee.kind), clipped(call.callee.written())});
  }
  for (const meta::Reference& use : meta::find_references(document, types)) {
    references.push_back({use.node - first, name_of(use.role), clipped(use.element->text), clipped(use.connection)});
  }
}

std::size_t Outline::bytes() const {
  std::size_t total = name.size() + description.size();
  for (const Node& node : nodes) total += sizeof node + node.name.size() + node.type.size();
  for (const Hop& hop : hops) total += sizeof hop + hop.from.size() + hop.to.size();
  for (const Parameter& one : parameters) {
    total += sizeof one + one.name.size() + one.default_value.size() + one.description.size();
  }
  for (const Reference& use : references) total += sizeof use + use.target.size() + use.connection.size();
  return total;
}

void insert_outlines(Connection& sql, std::map<Id, const Outline*> outlines) {
  std::vector<Value> ids;
  ids.reserve(outlines.size());
  for (const auto& [blob, outline] : outlines) ids.emplace_back(blob);
  for (const Row& row : sql.query_in("select blob_id from sv_outline where blob_id in", ids)) {
    outlines.erase(row.integer(0));
  }

  Inserter documents(sql, "sv_outline (blob_id, derived_by, name, description)");
  Inserter nodes(sql, "sv_node (blob_id, ordinal, name, type, copy)");
  Inserter hops(sql, "sv_hop (blob_id, ordinal, from_name, from_copy, to_name, to_copy, enabled, followed)");
  Inserter parameters(sql, "sv_parameter (blob_id, ordinal, name, default_value, description)");
  Inserter references(sql, "sv_reference (blob_id, ordinal, node_ordinal, role, target, name_key, connection_name)");
  for (const auto& [blob, outline] : outlines) {
    documents.add({blob, SAMOVAR_RELEASE, outline->name, outline->description});
    for (std::int64_t ordinal = 0; const Outline::Node& node : outline->nodes) {
      nodes.add({blob, ordinal++, node.name, node.type, node.copy});
    }
    for (std::int64_t ordinal = 0; const Outline::Hop& hop : outline->hops) {
      hops.add({blob, ordinal++, hop.from, hop.from_copy, hop.to, hop.to_copy, hop.enabled ? 1 : 0, hop.followed});
    }
    for (std::int64_t ordinal = 0; const Outline::Parameter& parameter : outline->parameters) {
      parameters.add({blob, ordinal++, parameter.name, parameter.default_value, parameter.description});
    }
    for (std::int64_t ordinal = 0; const Outline::Reference& use : outline->references) {
      references.add({blob, ordinal++, use.node, use.role, use.target, Bytes{name_key_of(use.target)}, use.connection});
    }
  }
  for (Inserter* table : {&documents, &nodes, &hops, &parameters, &references}) table->flush();
}

}  // namespace samovar::store
