#include "engine/catalogs/kettle_objects.h"

#include "meta/error.h"

namespace samovar::engine {
namespace {

using meta::Kind;
using Tag = KettleRow::Tag;

std::string_view code_of(KettleTables& tables, std::string_view table, const KettleRow& user) {
  const std::string column = id_column(table);
  for (const KettleRow& row : tables.all(table)) {
    if (row.id(column) == user.id(column)) return row.text("CODE");
  }
  return "";
}

}  // namespace

std::string_view table_of(Kind kind) {
  switch (kind) {
    case Kind::transformation: return "R_TRANSFORMATION";
    case Kind::job: return "R_JOB";
    case Kind::connection: return "R_DATABASE";
    case Kind::slave_server: return "R_SLAVE";
    case Kind::partition_schema: return "R_PARTITION_SCHEMA";
    default: return "R_CLUSTER";
  }
}

KettleObjects::KettleObjects(KettleTables& tables) {
  read_directories(tables);
  for (const Kind kind : {Kind::transformation, Kind::job}) {
    for (const KettleRow& row : tables.all(table_of(kind))) add(kind, row);
  }
  read_connections(tables);
  read_servers_and_schemas(tables);
}

void KettleObjects::read_directories(KettleTables& tables) {
  std::multimap<KettleId, const KettleRow*> waiting;
  for (const KettleRow& row : tables.all("R_DIRECTORY")) waiting.emplace(row.id("ID_DIRECTORY_PARENT"), &row);
  for (std::vector<KettleId> parents{0}; !parents.empty();) {
    const auto child = waiting.extract(parents.back());
    if (child.empty()) {
      parents.pop_back();
      continue;
    }
    const KettleId id = child.mapped()->id("ID_DIRECTORY");
    try {
      const meta::Path path = directory_ids_.at(child.key()) / child.mapped()->text("DIRECTORY_NAME");
      directory_ids_.emplace(id, *directories_.insert(path).first);
      parents.push_back(id);
    } catch (const UserError& error) {
      problems_.push_back(fmt::format("the directory with id {} is left out: {}", id, error.what()));
    }
  }
  for (const auto& [parent, row] : waiting) {
    problems_.push_back(fmt::format("the directory '{}' (id {}) is left out: its parent is gone",
                                    row->text("DIRECTORY_NAME"), row->id("ID_DIRECTORY")));
  }
}

KettleObjects::Object* KettleObjects::add(Kind kind, const KettleRow& row) {
  Object object{.id = row.id(id_column(table_of(kind))), .name = std::string(row.text("NAME"))};
  object.stored_name = object.name;
  const std::string described = fmt::format("the {} '{}' (id {})", meta::name_of(kind), object.name, object.id);
  try {
    const bool is_shared = !meta::is_runnable(kind);
    const auto directory = directory_ids_.find(is_shared ? 0 : std::max<KettleId>(row.id("ID_DIRECTORY"), 0));
    if (directory == directory_ids_.end()) throw UserError("its directory is gone");
    if (object.name.empty()) throw UserError("it has no name");
    const auto path_for = [&](std::string name) {
      // A call joins a directory and a name with a slash, so there a slash in the name leads one level down.
      if (is_shared)
        std::ranges::replace_if(
            name, [](char letter) { return letter == '/' || letter == '\\'; }, '_');
      return directory->second / name.append(meta::extension_of(kind));
    };
    const meta::Path wanted = path_for(object.name);
    for (object.path = wanted; objects_.contains(object.path); object.path = path_for(object.name)) {
      object.name += fmt::format(" (id {})", object.id);
    }
    if (object.path != wanted) {
      problems_.push_back(fmt::format("{} is a twin of {} (id {}), and is called {} here", described,
                                      objects_.at(wanted).path.text(), objects_.at(wanted).id, object.path.text()));
    }
    for (meta::Path above = wanted.parent(); !above.is_root(); above = above.parent()) directories_.insert(above);
    object.markup.name = meta::root_tag_of(kind);
    object.markup.add("name", object.name);
    Object& added = objects_[object.path];
    added = std::move(object);
    ids_.emplace(std::pair(kind, added.id), &added);
    spellings_.emplace(std::pair(wanted, std::string(wanted.name())), &added);
    return &added;
  } catch (const UserError& error) {
    problems_.push_back(fmt::format("{} is left out: {}", described, error.what()));
    return nullptr;
  }
}

void KettleObjects::read_connections(KettleTables& tables) {
  std::map<KettleId, std::map<std::string_view, std::string_view>> attributes;
  for (const KettleRow& row : tables.all("R_DATABASE_ATTRIBUTE")) {
    attributes[row.id("ID_DATABASE")][row.text("CODE")] = row.text("VALUE_STR");
  }
  for (const KettleRow& row : tables.all("R_DATABASE")) {
    Object* object = add(Kind::connection, row);
    if (object == nullptr) continue;
    Markup& connection = object->markup;
    const auto& own = attributes[object->id];
    connection.add("server", row.text("HOST_NAME"));
    connection.add("type", code_of(tables, "R_DATABASE_TYPE", row));
    connection.add("access", code_of(tables, "R_DATABASE_CONTYPE", row));
    connection.add("database", row.text("DATABASE_NAME"));
    connection.add("port", own.contains("PORT_NUMBER") ? own.at("PORT_NUMBER") : row.number("PORT"));
    row.write(connection, {{"username", "USERNAME"},
                           {"password", "PASSWORD"},
                           {"servername", "SERVERNAME"},
                           {"data_tablespace", "DATA_TBS"},
                           {"index_tablespace", "INDEX_TBS"}});
    for (const auto& [code, value] : own) {
      if (value.empty()) continue;
      Markup& attribute = connection.add("attributes/attribute");
      attribute.add("code", code);
      attribute.add("attribute", value);
    }
  }
}

void KettleObjects::read_servers_and_schemas(KettleTables& tables) {
  for (const KettleRow& row : tables.all("R_SLAVE")) {
    Object* server = add(Kind::slave_server, row);
    if (server == nullptr) continue;
    row.write(server->markup, {{"hostname", "HOST_NAME"},
                               {"port", "PORT"},
                               {"webAppName", "WEB_APP_NAME"},
                               {"username", "USERNAME"},
                               {"password", "PASSWORD"},
                               {"proxy_hostname", "PROXY_HOST_NAME"},
                               {"proxy_port", "PROXY_PORT"},
                               {"non_proxy_hosts", "NON_PROXY_HOSTS"},
                               {"master", "MASTER", Tag::flag}});
  }
  for (const KettleRow& row : tables.all("R_PARTITION_SCHEMA")) {
    Object* schema = add(Kind::partition_schema, row);
    if (schema == nullptr) continue;
    for (const KettleRow& partition : tables.where("R_PARTITION", "ID_PARTITION_SCHEMA", schema->id)) {
      schema->markup.add("partition").add("id", partition.text("PARTITION_ID"));
    }
    row.write(schema->markup,
              {{"dynamic", "DYNAMIC_DEFINITION", Tag::flag}, {"partitions_per_slave", "PARTITIONS_PER_SLAVE"}});
  }
  for (const KettleRow& row : tables.all("R_CLUSTER")) {
    Object* cluster = add(Kind::cluster_schema, row);
    if (cluster == nullptr) continue;
    row.write(cluster->markup, {{"base_port", "BASE_PORT"},
                                {"sockets_buffer_size", "SOCKETS_BUFFER_SIZE"},
                                {"sockets_flush_interval", "SOCKETS_FLUSH_INTERVAL"},
                                {"sockets_compressed", "SOCKETS_COMPRESSED", Tag::flag},
                                {"dynamic", "DYNAMIC_CLUSTER", Tag::flag}});
    for (const KettleRow& member : tables.where("R_CLUSTER_SLAVE", "ID_CLUSTER", cluster->id)) {
      const Object* server = find(Kind::slave_server, member.id("ID_SLAVE"));
      if (server != nullptr) cluster->markup.add("slaveservers/name", server->name);
    }
  }
}

std::vector<const KettleObjects::Object*> KettleObjects::of_kind(Kind kind) const {
  std::vector<const Object*> found;
  for (auto next = ids_.lower_bound({kind, 0}); next != ids_.end() && next->first.first == kind; ++next) {
    found.push_back(next->second);
  }
  return found;
}

const KettleObjects::Object* KettleObjects::find(Kind kind, KettleId id) const {
  const auto found = ids_.find({kind, id});
  return found != ids_.end() ? found->second : nullptr;
}

const KettleObjects::Object* KettleObjects::find(const meta::Path& path) const {
  if (const auto exact = spellings_.find({path, std::string(path.name())}); exact != spellings_.end()) {
    return exact->second;
  }
  const auto found = objects_.find(path);
  return found != objects_.end() ? &found->second : nullptr;
}

}  // namespace samovar::engine
