#include "engine/modules/odbc/connection_string.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "meta/text.h"

namespace samovar::engine::odbc {
namespace {

/// Who made a driver, in the order of preference.
enum class Maker { unknown, freetds, microsoft, oracle };

struct Installed {
  Maker maker = Maker::unknown;
  std::string name;
};

Maker maker_of(std::string_view name, std::string_view attributes) {
  const std::string said = meta::name_key(name).append(attributes);
  const auto says = [&](std::string_view word) { return said.find(word) != std::string::npos; };
  if (says("freetds") || says("libtdsodbc")) return Maker::freetds;
  if (says("for sql server") || says("libmsodbcsql")) return Maker::microsoft;
  return name.starts_with("Oracle") || says("libsqora") ? Maker::oracle : Maker::unknown;
}

std::vector<Installed> installed_drivers(const Handle& environment) {
  std::vector<Installed> drivers;
  while (true) {
    std::array<SQLCHAR, 256> name{};
    std::array<SQLCHAR, 2048> attributes{};
    SQLSMALLINT name_size = 0;
    SQLSMALLINT attributes_size = 0;
    if (!SQL_SUCCEEDED(SQLDrivers(environment.get(), drivers.empty() ? SQL_FETCH_FIRST : SQL_FETCH_NEXT, name.data(),
                                  name.size(), &name_size, attributes.data(), attributes.size(), &attributes_size))) {
      return drivers;
    }
    std::string text = reinterpret_cast<const char*>(name.data());
    const Maker maker = maker_of(text, {reinterpret_cast<const char*>(attributes.data()), attributes.size()});
    drivers.push_back({maker, std::move(text)});
  }
}

/// The one that is asked for, or else the newest of the database's own maker.
Installed choose_driver(DatabaseAddress& address, const Handle& environment) {
  const bool is_oracle = address.dialect == "oracle";
  const std::string wanted = address.take("odbcdriver");
  std::vector<Installed> drivers = installed_drivers(environment);
  std::erase_if(drivers, [&](const Installed& driver) {
    if (!wanted.empty()) return !meta::equal_ignoring_ascii_case(driver.name, wanted);
    return driver.maker == Maker::unknown || (driver.maker == Maker::oracle) != is_oracle;
  });
  if (!drivers.empty()) {
    return std::ranges::max(drivers, {}, [](const Installed& driver) { return std::tie(driver.maker, driver.name); });
  }
  if (!wanted.empty()) throw UserError("odbcinst.ini lists no ODBC driver '{}'", wanted);
  throw UserError("odbcinst.ini lists no ODBC driver for {}: install {}, or name another in {}",
                  is_oracle ? "Oracle" : "SQL Server", is_oracle ? "Oracle's Instant Client" : "Microsoft's or FreeTDS",
                  is_oracle ? "SAMOVAR_ODBC_DRIVER_ORACLE" : "SAMOVAR_ODBC_DRIVER_MSSQL");
}

class Builder {
 public:
  explicit Builder(Maker maker) : maker_(maker) {}

  /// An empty value is left out.
  void add(std::string_view keyword, std::string_view value) {
    if (value.empty()) return;
    const std::string written = escaped(keyword, value);
    result.text += fmt::format("{}={};", keyword, written);
    result.shown += fmt::format("{}={};", keyword, keyword == "PWD" ? "***" : written);
  }

  ConnectionString result;

 private:
  std::string escaped(std::string_view keyword, std::string_view value) const {
    if (value.find('\0') != std::string_view::npos) throw UserError("the value of {} holds a NUL character", keyword);
    if (maker_ == Maker::oracle) {
      // Oracle's driver knows no braces, and takes a password in double quotes.
      if (value.find(';') == std::string_view::npos && !value.starts_with('{')) return std::string(value);
      if (keyword == "PWD" && value.find('"') == std::string_view::npos) return fmt::format("\"{}\"", value);
      throw UserError("Oracle's ODBC driver cannot be given a ';' or '{{' in {}", keyword);
    }
    const bool needs_braces =
        value.find(';') != std::string_view::npos || value.starts_with('{') || meta::trimmed(value) != value;
    const bool has_brace = value.find('}') != std::string_view::npos;
    if (!needs_braces && (!has_brace || maker_ != Maker::microsoft)) return std::string(value);
    // Versions of FreeTDS differ in whether a doubled brace is one.
    if (has_brace && maker_ != Maker::microsoft) {
      throw UserError("only a data source lets this ODBC driver have a '}}' in {} beside a ';', '{{' or blank",
                      keyword);
    }
    std::string braced = "{";
    for (const char letter : value) braced.append(letter == '}' ? 2 : 1, letter);
    return braced += '}';
  }

  Maker maker_;
};

std::string take_any(DatabaseAddress& address, std::initializer_list<const char*> options, std::string value = "") {
  for (const char* option : options) {
    if (std::string given = address.take(option); !given.empty()) value = std::move(given);
  }
  return value;
}

std::string take_sql_server_name(DatabaseAddress& address) {
  const std::string named = take_any(address, {"servername"}, address.host);
  const std::string host = named.substr(0, named.find('\\'));
  const std::string port = take_any(address, {"portnumber", "port"}, address.port);
  const std::string instance =
      take_any(address, {"instance", "instancename"}, named.substr(std::min(named.size(), host.size() + 1)));
  // Given both, jTDS asks for the instance's port, and Microsoft's JDBC driver takes the one it has.
  if (!instance.empty() && (port.empty() || address.dialect == "jtds")) return fmt::format("{}\\{}", host, instance);
  return fmt::format("{},{}", host, port.empty() ? "1433" : port);
}

void add_sql_server_tls(DatabaseAddress& address, Maker maker, Builder& builder) {
  const std::string level = meta::name_key(address.take("ssl"));
  if (!level.empty() && level != "off" && level != "request" && level != "require" && level != "authenticate") {
    throw UserError("the option ssl={} is not supported", level);
  }
  const auto asked = address.options.find("encrypt");
  const bool is_strict = asked != address.options.end() && meta::equal_ignoring_ascii_case(asked->second, "strict");
  const bool says_encrypt = is_strict ? !address.take("encrypt").empty() : address.take_flag("encrypt", false);
  const bool trusts_all = address.take_flag("trustservercertificate", false);
  const bool encrypts = says_encrypt || (!level.empty() && level != "off");
  const bool verifies = is_strict || level == "authenticate" || (says_encrypt && !trusts_all);
  const std::string certified_host = address.take("hostnameincertificate");
  if (maker == Maker::microsoft) {
    // Said outright, since its defaults change from version to version.
    builder.add("Encrypt", is_strict ? "strict" : encrypts ? "yes" : "no");
    builder.add("TrustServerCertificate", verifies ? "no" : "yes");
    builder.add("HostnameInCertificate", certified_host);
  } else if (maker == Maker::freetds && !verifies) {
    builder.add("Encryption", encrypts ? "require" : "");
  } else if (encrypts) {
    throw UserError("TLS{} is asked for, and this ODBC driver cannot be told so: use Microsoft's, or a data source",
                    verifies ? " with a verified certificate" : "");
  }
}

void add_sql_server(DatabaseAddress& address, Maker maker, Builder& builder) {
  builder.add("Server", take_sql_server_name(address));
  builder.add("Database", take_any(address, {"databasename", "database"}, address.database));
  builder.add("APP", take_any(address, {"applicationname", "appname"}, "Samovar"));
  builder.add("ApplicationIntent", address.take("applicationintent"));
  if (maker == Maker::freetds) builder.add("ClientCharset", "UTF-8");
  if (address.take_flag("multisubnetfailover", false)) builder.add("MultiSubnetFailover", "yes");
  add_sql_server_tls(address, maker, builder);
  if (const std::string domain = address.take("domain"); !domain.empty()) {
    if (maker != Maker::freetds) throw UserError("the option 'domain' needs the ODBC driver FreeTDS");
    address.user = fmt::format("{}\\{}", domain, address.user);
  }
  if (address.take_flag("integratedsecurity", false)) {
    builder.add("Trusted_Connection", "yes");
    address.user = address.password = "";
  }
}

/// A name, which may have keywords after it or in its place. They are the author's, and may hold a password.
void add_source(const DatabaseAddress& address, Builder& builder) {
  const std::string& source = address.database;
  if (source.empty()) throw UserError("no ODBC data source is named");
  if (source.find('=') == std::string::npos) {
    builder.result = {source, "the data source " + source, true};
    return;
  }
  builder.result.text = fmt::format("{}{}{}", source.find(';') < source.find('=') ? "DSN=" : "", source,
                                    source.ends_with(';') ? "" : ";");
  builder.result.shown = "...;";
}

}  // namespace

ConnectionString connection_string_for(DatabaseAddress& address, const Handle& environment) {
  // SQL Server's JDBC drivers take their options in any letter case.
  for (auto& [name, value] : std::exchange(address.options, {})) address.options[meta::name_key(name)] = value;
  address.user = take_any(address, {"user", "username"}, address.user);
  address.password = take_any(address, {"password"}, address.password);

  const bool is_source = address.dialect == "source";
  const Installed driver = is_source ? Installed{} : choose_driver(address, environment);
  Builder builder(driver.maker);
  if (is_source) {
    add_source(address, builder);
  } else {
    builder.result.text = builder.result.shown = fmt::format("Driver={{{}}};", driver.name);
    if (address.dialect == "oracle") {
      builder.add("DBQ", address.database);
      builder.add("NUM", "US");  // A point in decimals, whatever the session's territory.
    } else {
      add_sql_server(address, driver.maker, builder);
    }
  }
  if (!builder.result.is_source_name) {
    builder.add("UID", address.user);
    builder.add("PWD", address.password);
  }
  const auto seconds = meta::parse_integer<SQLULEN>(address.take("logintimeout")).value_or(0);
  if (seconds > 0) builder.result.login_seconds = seconds;
  address.refuse_other_options(
      " defaultfetchsize usecursorfetch defaultrowprefetch defaultbatchvalue sockettimeout socketkeepalive tcpnodelay "
      "selectmethod responsebuffering packetsize sendstringparametersasunicode usecursors uselobs preparesql "
      "maxstatements usentlmv2 charset characterencoding tds oracle.jdbc.readtimeout oracle.net.connect_timeout ");
  return builder.result;
}

}  // namespace samovar::engine::odbc
