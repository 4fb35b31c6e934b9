#include "engine/database/connection.h"

#include <ranges>

#include "engine/catalogs/kettle_home.h"
#include "engine/database/connection_map.h"
#include "engine/database/products.h"
#include "engine/files/whole_file.h"
#include "engine/runtime/environment.h"
#include "engine/runtime/release_catalog.h"
#include "engine/runtime/scope.h"
#include "meta/obfuscation.h"
#include "meta/properties.h"
#include "meta/text.h"
#include "meta/variable_syntax.h"

namespace samovar::engine {
namespace {

DatabaseTraits read_jndi(const std::string& source, const Variables& variables, DatabaseAddress& address) {
  const Location file = Location::parse(variables.get("KETTLE_JNDI_ROOT").value_or("simple-jndi") + "/jdbc.properties");
  std::map<std::string, std::string> found;
  for (meta::Property& property : meta::parse_properties(read_whole_file(file.path).value_or(""), file.path)) {
    found[property.key] = std::move(property.value);
  }
  if (!found.contains(source + "/url")) throw UserError("the JNDI name '{}' is not in {}", source, file.path);
  address.user = found[source + "/user"];
  address.password = found[source + "/password"];
  return read_jdbc_url(found[source + "/url"], address);
}

/// A `<connection>`, and the variables of the run that uses it.
class Reading {
 public:
  Reading(const meta::Element& element, const Variables& variables)
      : element_(element), variables_(variables), type_(element.text_at("type")) {
    for (const meta::Element* attribute : element.find_all("attributes/attribute")) {
      attributes_[std::string(attribute->text_at("code"))] = attribute->text_at("attribute");
    }
  }

  bool has_access(std::string_view access) const {
    return meta::equal_ignoring_ascii_case(element_.text_at("access"), access);
  }

  /// Kettle's type or, for a generic connection, what its URL calls the database.
  std::string kind() const {
    const std::string url = attribute("CUSTOM_URL");
    const std::vector<std::string_view> parts = meta::split(url, ':');
    return std::string(type_ == "GENERIC" && parts.size() > 2 && parts[0] == "jdbc" ? parts[1] : type_);
  }

  Connection read() const {
    DatabaseAddress address{setting("server"), setting("port"), "", setting("username"), setting("password")};
    if (address.port.empty()) address.port = attribute("PORT_NUMBER");
    if (address.port == "-1") address.port.clear();
    const DatabaseTraits product = locate(address);
    address.dialect = product.dialect;
    if (product.family == SqlFamily::sqlite) locate_file(address.database);
    add_options(product, address);
    if (address.options.contains("user")) address.user = address.take("user");
    if (address.options.contains("password")) address.password = address.take("password");
    address.password =
        meta::deobfuscate(address.password, variables_.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or(""));
    if (address.host.empty()) address.host = "localhost";
    if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
    add_defaults(product, address);

    std::string sequence = address.take("SEQUENCE_FOR_BATCH_ID");
    std::string insert = address.take("AUTOINCREMENT_SQL_FOR_BATCH_ID");
    return {std::string(element_.text_at("name")), product.connect,          std::move(address),
            SqlSpelling(element_, product.family), attribute("SQL_CONNECT"), is_on("SUPPORTS_BOOLEAN_DATA_TYPE"),
            is_on("SUPPORTS_TIMESTAMP_DATA_TYPE"), std::move(sequence),      std::move(insert)};
  }

 private:
  std::string setting(std::string_view tag) const { return variables_.expand(element_.text_at(tag)); }

  std::string attribute(std::string_view code) const {
    const auto found = attributes_.find(code);
    return found == attributes_.end() ? "" : variables_.expand(found->second);
  }

  bool is_on(std::string_view code) const {
    const std::string value = attribute(code);
    return meta::equal_ignoring_ascii_case(value, "Y") || meta::equal_ignoring_ascii_case(value, "true");
  }

  DatabaseTraits locate(DatabaseAddress& address) const {
    if (is_on("IS_CLUSTERED")) throw UnsupportedConnection("a clustered connection is not supported");
    if (has_access("JNDI")) return read_jndi(setting("database"), variables_, address);
    if (has_access("ODBC")) return read_odbc_source(type_, setting("database"), address);
    if (!has_access("") && !has_access("Native") && !has_access("OCI")) {
      throw UnsupportedConnection("access by {} is not supported", element_.text_at("access"));
    }
    if (meta::equal_ignoring_ascii_case(type_, "GENERIC")) return read_jdbc_url(attribute("CUSTOM_URL"), address);
    return read_native_address(type_, setting("database"), address);
  }

  void locate_file(std::string& name) const {
    if (name.empty() || name.find(":memory:") != std::string::npos || meta::has_variable(name)) return;
    // To SQLite, `file:x.db` is in the working folder.
    if (name.starts_with("file:") && !name.starts_with("file:/")) name.erase(0, name.find(':') + 1);
    const Location file = Location::parse(name, variables_);
    if (file.in_repository) throw UserError("SQLite cannot open {}; a path map can redirect it", file.shown());
    name = file.path;
  }

  void add_options(const DatabaseTraits& product, DatabaseAddress& address) const {
    constexpr std::string_view prefix = "EXTRA_OPTION_";
    for (const auto& [code, value] : attributes_) {
      const std::size_t dot = code.find('.');
      if (!code.starts_with(prefix) || dot == std::string::npos || value.empty() || value == "><EMPTY><") continue;
      // Spoon keeps the options of every type that the connection has ever had.
      const std::string owner = code.substr(prefix.size(), dot - prefix.size());
      const DatabaseTraits* owning = find_product(owner);
      const bool is_akin =
          owning != nullptr && owning->family == product.family && product.family != SqlFamily::generic;
      if (owner == type_ || is_akin) {
        address.options[code.substr(dot + 1)] = variables_.expand(value);
      }
    }
  }

  void add_defaults(const DatabaseTraits& product, DatabaseAddress& address) const {
    if (product.family == SqlFamily::redshift) {
      if (address.port.empty()) address.port = "5439";
      // Its JDBC driver uses TLS unless it is told not to.
      if (!address.options.contains("ssl")) address.options.emplace("sslmode", "require");
    }
    if (product.dialect == "sqlserver" && is_on("MSSQLUseIntegratedSecurity")) {
      address.options.emplace("integratedSecurity", "true");
    }
    if (!uses_odbc(product.connect) || product.dialect == "source") return;
    const char* name = product.family == SqlFamily::oracle ? "SAMOVAR_ODBC_DRIVER_ORACLE" : "SAMOVAR_ODBC_DRIVER_MSSQL";
    address.options.emplace("odbcDriver", variables_.get(name).value_or(environment(name)));
  }

  const meta::Element& element_;
  const Variables& variables_;
  std::string_view type_;
  std::map<std::string, std::string, std::less<>> attributes_;
};

std::optional<meta::Element> last_named(std::string_view name, const meta::Element& parent) {
  const auto copies = parent.find_all("connection");
  for (const meta::Element* copy : std::views::reverse(copies)) {
    if (meta::name_key(copy->text_at("name")) == meta::name_key(name)) return *copy;
  }
  return std::nullopt;
}

std::optional<meta::Element> from_shared_objects(std::string_view name, const Scope& scope) {
  std::string file = scope.variables().expand(scope.definition().document.info().text_at("shared_objects_file"));
  if (file.empty()) file = scope.variables().get("KETTLE_SHARED_OBJECTS").value_or("");
  if (file.empty()) file = kettle_folder() + "/shared.xml";
  const std::optional<std::string> bytes = read_whole_file(Location::parse(file, scope.variables()), nullptr);
  if (!bytes) return std::nullopt;
  return last_named(name, meta::XmlDocument(*bytes, file).root());
}

std::optional<meta::Element> from_kettle_repository(std::string_view name, const meta::Catalog& repository) {
  if (name.find('/') != std::string_view::npos) return std::nullopt;
  const auto artifact = repository.read(meta::Path(fmt::format("/{}.kdb", name)));
  if (!artifact) return std::nullopt;
  return meta::XmlDocument(artifact->bytes, artifact->path.text()).root();
}

bool is_in_environment(const meta::Catalog* repository) {
  const auto* server = dynamic_cast<const ReleaseCatalog*>(repository);
  return server != nullptr && !server->release().environment.empty();
}

std::optional<meta::Element> find_stated(std::string_view name, const Scope& scope, const meta::Catalog* repository) {
  const bool is_served = dynamic_cast<const ReleaseCatalog*>(repository) != nullptr;
  const auto look_up = [&](std::string_view wanted) {
    std::optional<meta::Element> own = last_named(wanted, scope.definition().document.root());
    // A server has written into the document what the run is to use.
    if (is_in_environment(repository) || (is_served && own)) return own;
    std::optional<meta::Element> shared;
    if (repository != nullptr && !is_served && scope.definition().location.in_repository) {
      shared = from_kettle_repository(wanted, *repository);
    }
    if (!shared) shared = from_shared_objects(wanted, scope);
    return shared ? shared : own;
  };
  std::optional<meta::Element> element = look_up(name);
  const std::string expanded = scope.variables().expand(name);
  return element || expanded == name ? element : look_up(expanded);
}

/// It keeps how `stated` spells names and types, and nothing of its address or login.
meta::Element connection_by_url(std::string_view name, std::string_view url,
                                const std::optional<meta::Element>& stated) {
  std::string attributes;
  const auto add = [&](std::string_view code, std::string_view value) {
    attributes += fmt::format("<attribute><code>{}</code><attribute>{}</attribute></attribute>", meta::escape_xml(code),
                              meta::escape_xml(value));
  };
  add("CUSTOM_URL", url);
  if (stated) {
    for (const meta::Element* attribute : stated->find_all("attributes/attribute")) {
      const std::string_view code = attribute->text_at("code");
      for (const std::string_view kept : {"SUPPORTS_", "QUOTE_", "FORCE_", "PRESERVE_"}) {
        if (code.starts_with(kept)) add(code, attribute->text_at("attribute"));
      }
    }
  }
  const std::string markup =
      fmt::format("<connection><name>{}</name><type>GENERIC</type><attributes>{}</attributes></connection>",
                  meta::escape_xml(name), attributes);
  return meta::XmlDocument(markup, "the connection map").root();
}

std::optional<meta::Element> find_element(std::string_view name, const Scope& scope, const meta::Catalog* repository) {
  const std::map<std::string, std::string> map = read_connection_map(scope.variables());
  const auto rule = map.find(meta::name_key(scope.variables().expand(name)));
  if (rule == map.end()) return find_stated(name, scope, repository);
  if (is_in_environment(repository)) {
    throw UserError("connection '{}': a run in an environment cannot use a connection map", name);
  }
  const std::string& with = rule->second;
  if (with.starts_with("jdbc:")) return connection_by_url(name, with, find_stated(name, scope, repository));
  const std::optional<std::string> bytes = read_whole_file(Location::parse(with), repository);
  if (!bytes) throw UserError("connection '{}': {} does not exist", name, with);
  meta::Element element = meta::XmlDocument(*bytes, with).root();
  if (element.name != "connection") throw UserError("connection '{}': {} holds no connection", name, with);
  return element;
}

}  // namespace

Connection read_connection(const meta::Element& element, const Variables& variables) {
  try {
    return Reading(element, variables).read();
  } catch (const UserError& error) {
    throw UserError("connection '{}': {}", element.text_at("name"), error.what());
  }
}

bool has_connection(std::string_view name, const Scope& scope, const meta::Catalog* repository) {
  return find_element(name, scope, repository).has_value();
}

Connection find_connection(std::string_view name, const Scope& scope, const meta::Catalog* repository) {
  if (name.empty()) throw UserError("no connection is chosen");
  const std::optional<meta::Element> element = find_element(name, scope, repository);
  if (!element) throw UserError("there is no connection '{}'", scope.variables().expand(name));
  if (is_in_environment(repository) && Reading(*element, scope.variables()).has_access("JNDI")) {
    throw UserError("connection '{}': a run in an environment cannot use a JNDI name", element->text_at("name"));
  }
  return read_connection(*element, scope.variables());
}

std::optional<Lack> lack_of_connection(std::string_view name, const Scope& scope) {
  std::string type;
  try {
    const std::optional<meta::Element> element = find_element(name, scope, nullptr);
    if (!element) return std::nullopt;
    const Reading reading(*element, scope.variables());
    type = reading.kind();
    // jdbc.properties may be only on the machine that runs it.
    if (DatabaseAddress unused; reading.has_access("JNDI") && element->text_at("type") != "GENERIC")
      read_native_address(type, "", unused);
    reading.read();
  } catch (const UnsupportedConnection& error) {
    if (meta::has_variable(error.what())) return std::nullopt;
    return Lack{fmt::format("connection '{}': {}", name, error.what()), "database " + type};
  } catch (const UserError&) {
    return std::nullopt;  // It may be right where it runs, with the variables and files there.
  }
  return std::nullopt;
}

}  // namespace samovar::engine
