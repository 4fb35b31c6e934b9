#include <unordered_map>

#include <fmt/core.h>
#include <pqxx/binarystring>
#include <pqxx/connection>
#include <pqxx/nontransaction>
#include <pqxx/result>

#include "auth/digest.h"
#include "meta/text.h"
#include "repo-server/store/sql/connection.h"

namespace samovar::store {
namespace {

constexpr Dialect postgresql_dialect{"text",
                                     "bytea",
                                     "bytea",
                                     "bytea",
                                     "",
                                     "'/'",
                                     "begin isolation level read committed",
                                     " for update",
                                     "position(?::bytea in {}) > 0"};
constexpr pqxx::oid bytea_type = 17;

/// Every statement has an index to follow. Left to itself, the planner would prepare scans while the tables are small,
/// and keep them through an import that makes them large.
constexpr const char* session_settings = R"(
  set client_encoding = 'UTF8'; set client_min_messages = error; set lock_timeout = '10min';
  set plan_cache_mode = force_generic_plan; set join_collapse_limit = 1; set jit = off;
  set enable_seqscan = off; set enable_bitmapscan = off; set enable_hashjoin = off; set enable_mergejoin = off;
  set enable_sort = off; set enable_material = off)";

std::string with_numbered_parameters(std::string_view sql) {
  std::string numbered;
  int count = 0;
  for (const char letter : sql) numbered += letter == '?' ? fmt::format("${}", ++count) : std::string(1, letter);
  return numbered;
}

std::optional<std::string> as_text(const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  if (const auto* text = std::get_if<std::string_view>(&value)) return std::string(*text);
  if (const auto* bytes = std::get_if<Bytes>(&value)) return "\\x" + auth::to_hex(bytes->data);
  return std::nullopt;
}

Rows rows_of(const pqxx::result& result) {
  std::vector<bool> holds_bytes(result.columns());
  for (pqxx::row::size_type column = 0; column < holds_bytes.size(); ++column) {
    holds_bytes[column] = result.column_type(column) == bytea_type;
  }
  Rows rows;
  rows.reserve(result.size());
  for (const pqxx::row& fields : result) {
    Row& row = rows.emplace_back();
    row.cells.resize(holds_bytes.size());
    // A field holds a share of the result, so one iterator is cheaper than a field for each cell.
    pqxx::const_row_iterator field = fields.begin();
    for (std::size_t column = 0; column < holds_bytes.size(); ++column, ++field) {
      if (field.is_null()) continue;
      row.cells[column] =
          holds_bytes[column] ? pqxx::binarystring(field).str() : std::string(field.c_str(), field.size());
    }
  }
  return rows;
}

class Postgresql final : public Connection {
 public:
  explicit Postgresql(const std::string& url) : connection_(url) {
    // Otherwise libpqxx reconnects unasked, even in the middle of a transaction that it does not know of.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    connection_.inhibit_reactivation(true);
#pragma GCC diagnostic pop
    execute(session_settings);
  }

  const Dialect& dialect() const override { return postgresql_dialect; }

  Rows run(const std::string& sql, std::span<const Value> parameters) override {
    std::vector<std::optional<std::string>> texts;
    for (const Value& value : parameters) texts.push_back(as_text(value));
    return rows_of(send([&](pqxx::nontransaction& session) {
      const auto [name, added] = names_.try_emplace(sql, fmt::format("s{}", names_.size()));
      if (added) connection_.prepare(name->second, with_numbered_parameters(sql));
      return session.exec_prepared(name->second, pqxx::prepare::make_dynamic_params(texts));
    }));
  }

  void execute(const std::string& sql) override {
    send([&](pqxx::nontransaction& session) { return session.exec(sql); });
  }

  void begin_snapshot() override { execute("begin isolation level repeatable read read only"); }

  void begin_migration() override {
    // The number is "Samovar" in ASCII.
    execute(fmt::format("{}; select pg_advisory_xact_lock({})", postgresql_dialect.begin, 0x53616d6f766172));
    const std::string encoding = query("select current_setting('server_encoding')").front().text(0);
    if (encoding != "UTF8") throw std::runtime_error(fmt::format("the database must be in UTF8, not {}", encoding));
  }

 private:
  template <typename Work>
  pqxx::result send(const Work& work) {
    try {
      pqxx::nontransaction session(connection_);
      return work(session);
    } catch (const pqxx::failure& failure) {
      const std::string message = fmt::format("PostgreSQL: {}", meta::trimmed(failure.what()));
      const auto* error = dynamic_cast<const pqxx::sql_error*>(&failure);
      const std::string state = error != nullptr ? error->sqlstate() : "";
      if (!connection_.is_open() || state.empty() || state.starts_with("08") || state.starts_with("57P")) {
        throw ConnectionLost(message);
      }
      // A deadlock, a lack of resources, a lock that took too long, or a server that has become a standby.
      if (state.starts_with("40") || state.starts_with("53") || state == "55P03" || state == "25006") {
        throw Unavailable(message);
      }
      throw std::runtime_error(message);
    }
  }

  pqxx::connection connection_;
  std::unordered_map<std::string, std::string> names_;
};

}  // namespace

std::unique_ptr<Connection> connect_postgresql(const std::string& url) {
  // Of two values for one option the last counts, so the URL's own follow the defaults.
  const std::size_t login_end = url.find('@');
  const std::size_t options = url.find('?', login_end < url.find('/', url.find("//") + 2) ? login_end : 0);
  const std::string own = options != std::string::npos ? "&" + url.substr(options + 1) : "";
  try {
    return std::make_unique<Postgresql>(url.substr(0, options) +
                                        "?connect_timeout=10&tcp_user_timeout=60000&keepalives_idle=30"
                                        "&fallback_application_name=samovar" +
                                        own);
  } catch (const pqxx::broken_connection& failure) {
    // libpq quotes the parts of a URL that it cannot read, and they may be the password.
    const std::string_view cause = meta::trimmed(failure.what());
    const bool is_about_url = cause.find("URI") != std::string_view::npos || cause.starts_with("invalid");
    throw Unavailable(
        fmt::format("PostgreSQL: {}", is_about_url ? cause.substr(0, cause.find_first_of(":\"")) : cause));
  }
}

}  // namespace samovar::store
