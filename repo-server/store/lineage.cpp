#include "repo-server/store/lineage.h"

#include <algorithm>
#include <set>

#include "meta/sql_tables.h"
#include "meta/text.h"
#include "meta/variable_syntax.h"
#include "repo-server/store/searchable.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_key_bytes = 255;
constexpr std::size_t max_variable_bytes = 255;

using Mentions = std::set<Mention>;

bool contains_any(std::string_view text, std::initializer_list<std::string_view> pieces) {
  return std::ranges::any_of(pieces,
                             [&](std::string_view piece) { return text.find(piece) != std::string_view::npos; });
}

std::string first_text(const meta::Element& node, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (const std::string_view text = meta::trimmed(node.text_at(path)); !text.empty()) return std::string(text);
  }
  return "";
}

/// A declaration says that a setting names a table, but not what is done with it. Kettle's names for types do.
bool only_reads_its_table(const meta::Node& node) {
  const std::string type = meta::name_key(node.type);
  if (type == "dimensionlookup") return !node.element->flag_at("update");
  return type != "combinationlookup" && contains_any(type, {"lookup", "input", "exist", "eval", "wait", "bulk_file"});
}

void add_variables(Mentions& mentions, std::int64_t node, std::string_view text) {
  using Marks = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Marks("${", "}"), Marks("%%", "%%")}) {
    for (std::size_t at = 0; (at = text.find(open, at)) != std::string_view::npos;) {
      at += open.size();
      const std::string_view ahead = text.substr(at, max_variable_bytes);
      const std::string_view name = ahead.substr(0, ahead.find(close));
      if (name.empty() || name.size() == ahead.size() || name.find_first_of("\r\n${") != std::string_view::npos)
        continue;
      if (!name.starts_with("SAMOVAR_SECRET_")) mentions.insert({node, role::variable, std::string(name)});
      at += name.size() + close.size();
    }
  }
}

void add_tables(Mentions& mentions, std::int64_t node, std::string_view sql, const std::string& connection) {
  const meta::SqlTables tables = meta::find_tables(sql);
  for (const std::string& table : tables.read) mentions.insert({node, role::table_read, table, connection});
  for (const std::string& table : tables.written) mentions.insert({node, role::table_written, table, connection});
}

/// Output steps keep the file's ending in a setting of its own.
std::string written_file(const meta::Node& node, const meta::Element& name) {
  const std::string ending = &name == node.element->find("file/name") || &name == node.element->find("file/filename")
                                 ? first_text(*node.element, {"file/extention", "file/extension"})
                                 : "";
  return ending.empty() ? name.text : name.text + "." + ending;
}

Mention mention_of(const meta::Reference& use, std::int64_t ordinal) {
  const meta::Node& node = *use.node;
  if (use.role == meta::Role::connection) return {ordinal, role::connection, use.element->text};
  if (use.role == meta::Role::file_read) return {ordinal, role::file_read, use.element->text};
  if (use.role == meta::Role::file_written) return {ordinal, role::file_written, written_file(node, *use.element)};
  const std::string schema = first_text(*node.element, {"schema", "schemaname", "lookup/schema"});
  return {ordinal, only_reads_its_table(node) ? role::table_read : role::table_written,
          (schema.empty() ? "" : schema + ".") + use.element->text, std::string(use.connection)};
}

/// For a type that is not declared: the tags in which Kettle's inputs and outputs have their files.
void add_conventional_files(Mentions& mentions, const meta::Node& node, std::int64_t ordinal) {
  const std::string type = meta::name_key(node.type);
  const bool writes = contains_any(type, {"output", "writer"});
  if (!writes && !contains_any(type, {"input", "getxmldata"})) return;
  for (const std::string_view path : {"file/name", "filename"}) {
    for (const meta::Element* name : node.element->find_all(path)) {
      if (meta::trimmed(name->text).empty()) continue;
      mentions.insert(
          {ordinal, writes ? role::file_written : role::file_read, writes ? written_file(node, *name) : name->text});
    }
  }
}

bool reads_like_sql(std::string_view text) {
  const std::string start = meta::name_key(text.substr(0, text.find_first_of(" \t\r\n", 4096)));
  return contains_any(start, {"select", "insert", "update", "delete", "merge", "create", "alter", "drop", "truncate",
                              "copy", "--", "/*"});
}

}  // namespace

std::vector<Mention> find_mentions(const meta::Document& document, const meta::NodeTypes& types) {
  Mentions mentions;
  const auto ordinal_of = [&](const meta::Node* node) { return node != nullptr ? node - document.nodes().data() : -1; };
  for (const meta::Call& call : meta::find_calls(document, types)) {
    if (call.callee.by() == meta::Callee::By::nothing) continue;
    mentions.insert({ordinal_of(call.node), meta::name_of(call.callee.kind), call.callee.written()});
  }
  for (const meta::Reference& use : meta::find_references(document, types)) {
    mentions.insert(mention_of(use, ordinal_of(use.node)));
  }
  for (const meta::Node& node : document.nodes()) {
    if (types.find(document.kind(), node.type) == nullptr) add_conventional_files(mentions, node, ordinal_of(&node));
  }
  each_passage(document, [&](const Passage& passage) {
    const meta::Element& element = passage.element;
    const std::int64_t node = ordinal_of(passage.node);
    if (element.name != "note") add_variables(mentions, node, element.text);
    if (passage.node == nullptr) return;
    if (element.name == "variable_name") mentions.insert({node, role::variable_set, element.text});
    if (element.name == "sql" || element.name == "custom_sql") {
      add_tables(mentions, node, element.text, std::string(passage.node->element->text_at("connection")));
    }
  });
  return {mentions.begin(), mentions.end()};
}

std::vector<Mention> find_mentions(std::string_view text) {
  Mentions mentions;
  add_variables(mentions, -1, text);
  if (reads_like_sql(text)) add_tables(mentions, -1, text, "");
  return {mentions.begin(), mentions.end()};
}

std::string key_of_target(std::string_view its_role, std::string_view target) {
  const std::size_t last_part = target.find_last_of(its_role.starts_with("table") ? "." : "/\\") + 1;
  const bool is_call = its_role == "transformation" || its_role == "job";
  if (is_call && meta::has_variable(target.substr(last_part))) return "${";
  return meta::name_key(target.substr(last_part)).substr(0, max_key_bytes);
}

}  // namespace samovar::store
