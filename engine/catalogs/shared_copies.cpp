#include "engine/catalogs/shared_copies.h"

#include <algorithm>

#include <fmt/core.h>

#include "meta/variable_syntax.h"

namespace samovar::engine {
namespace {

using meta::Kind;

void collect_texts(const Markup& element, std::set<std::string_view>& texts) {
  texts.insert(element.text);
  for (const Markup& child : element.children) collect_texts(child, texts);
}

bool has_variable_connection(const Markup& element) {
  return (element.name == "connection" && meta::has_variable(element.text)) ||
         std::ranges::any_of(element.children, has_variable_connection);
}

}  // namespace

/// A script names a connection in quotes, and a log table may name any through a variable.
void add_shared_copies(Markup& root, meta::Kind document, const KettleObjects& objects) {
  std::set<std::string_view> texts;
  collect_texts(root, texts);
  const auto is_named = [&](const std::string& name) {
    return texts.contains(name) || std::ranges::any_of(texts, [&](std::string_view text) {
             return text.size() > name.size() && (text.find('"' + name + '"') != std::string_view::npos ||
                                                  text.find('\'' + name + '\'') != std::string_view::npos);
           });
  };
  const bool may_use_any = has_variable_connection(root);
  const bool is_job = document == Kind::job;
  const auto connections_end = std::ranges::find(root.children, is_job ? "job-log-table" : "order", &Markup::name);
  // A cluster names servers.
  for (const Kind kind : {Kind::cluster_schema, Kind::slave_server, Kind::partition_schema, Kind::connection}) {
    for (const KettleObjects::Object* shared : objects.of_kind(kind)) {
      if (kind == Kind::connection) {
        if (may_use_any || is_named(shared->name)) root.children.insert(connections_end, shared->markup);
      } else if (texts.contains(shared->name) && (!is_job || kind == Kind::slave_server)) {
        root.at(fmt::format("{}{}s", is_job ? "" : "info/", shared->markup.name)).children.push_back(shared->markup);
        collect_texts(shared->markup, texts);
      }
    }
  }
}

}  // namespace samovar::engine
