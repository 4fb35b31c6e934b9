#include "engine/database/connection.h"

#include <array>
#include <charconv>
#include <ranges>

#include "engine/catalogs/kettle_home.h"
#include "engine/catalogs/release_catalog.h"
#include "engine/files/whole_file.h"
#include "engine/runtime/scope.h"
#include "meta/obfuscation.h"
#include "meta/properties.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Product {
  std::string_view name;  ///< Both Kettle's type and, in any case, what follows `jdbc:` in a URL.
  SqlFamily family;
  std::string_view module;
};

const Product* find_product(std::string_view name) {
  static constexpr auto products = std::to_array<Product>({{"POSTGRESQL", SqlFamily::postgresql, "postgresql"},
                                                           {"MYSQL", SqlFamily::mysql, "mysql"},
                                                           {"MARIADB", SqlFamily::mysql, "mysql"},
                                                           {"SQLITE", SqlFamily::sqlite, "sqlite"}});
  for (const Product& product : products) {
    if (meta::equal_ignoring_ascii_case(product.name, name)) return &product;
  }
  return nullptr;
}

const Product& require_product(std::string_view name) {
  const Product* product = find_product(name);
  if (product == nullptr) throw UserError("the database type {} is not supported", name);
  return *product;
}

/// Removes the text up to the first separator, and that too.
std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

std::string url_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at] == '+' ? ' ' : text[at];
    }
  }
  return plain;
}

/// Users put options after a database's name too, since Kettle pastes that into a URL.
void read_database_and_options(std::string_view text, DatabaseAddress& address) {
  address.database = take_until('?', text);
  while (!text.empty()) {
    std::string_view option = take_until('&', text);
    const std::string name(take_until('=', option));
    if (!name.empty()) address.options[name] = url_decoded(option);
  }
}

/// No message shows the URL, which may hold a password.
const Product& read_url(std::string_view url, DatabaseAddress& address) {
  url = meta::trimmed(url);
  if (take_until(':', url) != "jdbc") throw UserError("its URL does not begin with 'jdbc:'");
  const Product& product = require_product(take_until(':', url));
  address.host = address.port = "";
  if (product.family != SqlFamily::sqlite && url.starts_with("//")) {
    url.remove_prefix(2);
    const std::string_view server = url.substr(0, url.find_first_of("/?"));
    url.remove_prefix(server.size());
    if (url.starts_with('/')) url.remove_prefix(1);
    const std::size_t colon = server.find(':', server.starts_with('[') ? server.find(']') : 0);
    address.host = server.substr(0, colon);
    if (colon != std::string_view::npos) address.port = server.substr(colon + 1);
    if (server.find_first_of("@,;(") != std::string_view::npos ||
        (!address.port.empty() && !meta::parse_integer<int>(address.port))) {
      throw UserError("its URL must name one server, as HOST or HOST:PORT");
    }
  } else if (product.family == SqlFamily::mysql) {
    throw UserError("its URL must name one server, as //HOST or //HOST:PORT");
  }
  read_database_and_options(url, address);
  return product;
}

const Product& read_jndi(const std::string& source, const Variables& variables, DatabaseAddress& address) {
  const Location file = Location::parse(variables.get("KETTLE_JNDI_ROOT").value_or("simple-jndi") + "/jdbc.properties");
  std::map<std::string, std::string> found;
  for (meta::Property& property : meta::parse_properties(read_whole_file(file.path).value_or(""), file.path)) {
    found[property.key] = std::move(property.value);
  }
  if (!found.contains(source + "/url")) throw UserError("the JNDI name '{}' is not in {}", source, file.path);
  address.user = found[source + "/user"];
  address.password = found[source + "/password"];
  return read_url(found[source + "/url"], address);
}

Connection read_connection(const meta::Element& element, const Variables& variables, bool in_environment) {
  std::map<std::string, std::string, std::less<>> attributes;
  for (const meta::Element* attribute : element.find_all("attributes/attribute")) {
    attributes[std::string(attribute->text_at("code"))] = attribute->text_at("attribute");
  }
  const auto is_on = [&](const char* code) { return meta::equal_ignoring_ascii_case(attributes[code], "Y"); };
  const auto setting = [&](std::string_view tag) { return variables.expand(element.text_at(tag)); };
  if (is_on("IS_CLUSTERED")) throw UserError("a clustered connection is not supported");

  const std::string_view type = element.text_at("type");
  const std::string_view access = element.text_at("access");
  DatabaseAddress address{setting("server"), setting("port"), "", setting("username"), setting("password")};
  if (address.port.empty()) address.port = variables.expand(attributes["PORT_NUMBER"]);
  if (address.port == "-1") address.port.clear();
  const Product* product = nullptr;
  if (meta::equal_ignoring_ascii_case(access, "JNDI")) {
    if (in_environment) throw UserError("a run in an environment cannot use a JNDI name");
    product = &read_jndi(setting("database"), variables, address);
  } else if (!access.empty() && !meta::equal_ignoring_ascii_case(access, "Native")) {
    throw UserError("access by {} is not supported", access);
  } else if (meta::equal_ignoring_ascii_case(type, "GENERIC")) {
    product = &read_url(variables.expand(attributes["CUSTOM_URL"]), address);
  } else {
    product = &require_product(type);
    read_database_and_options(setting("database"), address);
  }

  for (const auto& [code, value] : attributes) {
    constexpr std::string_view prefix = "EXTRA_OPTION_";
    if (!code.starts_with(prefix) || value.empty() || value == "><EMPTY><") continue;
    std::string_view option = std::string_view(code).substr(prefix.size());
    // Spoon keeps the options of every type that the connection has ever had.
    const std::string_view owner = take_until('.', option);
    const Product* owning = find_product(owner);
    if (owner == type || (owning != nullptr && owning->family == product->family)) {
      address.options[std::string(option)] = variables.expand(value);
    }
  }
  if (address.options.contains("user")) address.user = address.take("user");
  if (address.options.contains("password")) address.password = address.take("password");
  address.password =
      meta::deobfuscate(address.password, variables.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or(""));
  if (address.host.empty()) address.host = "localhost";
  if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);

  return {std::string(element.text_at("name")),
          product->module,
          std::move(address),
          SqlSpelling(element, product->family),
          variables.expand(attributes["SQL_CONNECT"]),
          is_on("SUPPORTS_BOOLEAN_DATA_TYPE"),
          is_on("SUPPORTS_TIMESTAMP_DATA_TYPE")};
}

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
  const std::optional<std::string> bytes = read_whole_file(Location::parse(file), nullptr);
  if (!bytes) return std::nullopt;
  return last_named(name, meta::XmlDocument(*bytes, file).root());
}

std::optional<meta::Element> from_kettle_repository(std::string_view name, const meta::Catalog& repository) {
  if (name.find('/') != std::string_view::npos) return std::nullopt;
  const auto artifact = repository.read(meta::Path(fmt::format("/{}.kdb", name)));
  if (!artifact) return std::nullopt;
  return meta::XmlDocument(artifact->bytes, artifact->path.text()).root();
}

}  // namespace

Connection find_connection(std::string_view name, const Scope& scope, const meta::Catalog* repository) {
  if (name.empty()) throw UserError("no connection is chosen");
  const auto* server = dynamic_cast<const ReleaseCatalog*>(repository);
  const bool in_environment = server != nullptr && !server->release().environment.empty();
  const auto look_up = [&](std::string_view wanted) {
    std::optional<meta::Element> own = last_named(wanted, scope.definition().document.root());
    // A server has written into the document what the run is to use.
    if (in_environment || (server != nullptr && own)) return own;
    std::optional<meta::Element> shared;
    if (repository != nullptr && server == nullptr && scope.definition().location.in_repository) {
      shared = from_kettle_repository(wanted, *repository);
    }
    if (!shared) shared = from_shared_objects(wanted, scope);
    return shared ? shared : own;
  };
  std::optional<meta::Element> element = look_up(name);
  const std::string expanded = scope.variables().expand(name);
  if (!element && expanded != name) element = look_up(expanded);
  if (!element) throw UserError("there is no connection '{}'", expanded);
  try {
    return read_connection(*element, scope.variables(), in_environment);
  } catch (const UserError& error) {
    throw UserError("connection '{}': {}", expanded, error.what());
  }
}

}  // namespace samovar::engine
