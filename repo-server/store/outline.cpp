#include "repo-server/store/outline.h"

#include "meta/text.h"
#include "repo-server/store/searchable.h"
#include "repo-server/store/sql/inserter.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_text_bytes = 65536;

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

std::vector<Mention> clipped(std::vector<Mention> mentions) {
  for (Mention& mention : mentions) {
    mention.target = clipped(mention.target);
    mention.connection = clipped(mention.connection);
  }
  return mentions;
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
  references = clipped(find_mentions(document, types));
  WordList list;
  each_passage(document, [&](const Passage& passage) { list.add(passage.element.text); });
  words = std::move(list).take();
}

Outline Outline::of(std::string_view bytes, const meta::NodeTypes& types) {
  if (const std::unique_ptr<meta::Document> document = as_document(bytes)) return {*document, types};
  const std::string text = as_text(bytes);
  Outline outline;
  outline.references = clipped(find_mentions(text));
  WordList list;
  list.add(text);
  outline.words = std::move(list).take();
  return outline;
}

void Outline::each_row(Id blob, std::string_view release, const RowSink& visit) const {
  visit("sv_outline", {blob, release, name, description, words ? Value(Bytes{*words}) : nullptr});
  for (std::int64_t ordinal = 0; const Node& node : nodes) {
    visit("sv_node", {blob, ordinal++, node.name, node.type, node.copy});
  }
  for (std::int64_t ordinal = 0; const Hop& hop : hops) {
    visit("sv_hop", {blob, ordinal++, hop.from, hop.from_copy, hop.to, hop.to_copy, hop.enabled ? 1 : 0, hop.followed});
  }
  for (std::int64_t ordinal = 0; const Parameter& parameter : parameters) {
    visit("sv_parameter", {blob, ordinal++, parameter.name, parameter.default_value, parameter.description});
  }
  for (std::int64_t ordinal = 0; const Mention& use : references) {
    visit("sv_reference", {blob, ordinal++, use.node, use.role, use.target, Bytes{key_of_target(use.role, use.target)},
                           use.connection});
  }
}

std::size_t Outline::bytes() const {
  std::size_t total = name.size() + description.size() + (words ? words->size() : 0);
  for (const Node& node : nodes) total += sizeof node + node.name.size() + node.type.size();
  for (const Hop& hop : hops) total += sizeof hop + hop.from.size() + hop.to.size();
  for (const Parameter& one : parameters) {
    total += sizeof one + one.name.size() + one.default_value.size() + one.description.size();
  }
  for (const Mention& use : references) total += sizeof use + use.target.size() + use.connection.size();
  return total;
}

void insert_outlines(Connection& sql, std::map<Id, const Outline*> outlines) {
  std::vector<Value> ids;
  ids.reserve(outlines.size());
  for (const auto& [blob, outline] : outlines) ids.emplace_back(blob);
  for (const Row& row : sql.query_in("select blob_id from sv_outline where blob_id in", ids)) {
    outlines.erase(row.integer(0));
  }

  std::map<std::string_view, Inserter> tables;
  for (const auto& [blob, outline] : outlines) {
    outline->each_row(blob, SAMOVAR_RELEASE, [&](std::string_view table, std::initializer_list<Value> row) {
      tables.try_emplace(table, sql, table).first->second.add(row);
    });
  }
  for (auto& [name, table] : tables) table.flush();
}

}  // namespace samovar::store
