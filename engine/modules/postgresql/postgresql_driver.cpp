#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include "engine/modules/postgresql/postgresql_bulk.h"
#include "engine/runtime/environment.h"
#include "engine/text/byte_scanner.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using namespace postgresql;

void refuse_copy(const Reply& reply) {
  const ExecStatusType status = PQresultStatus(reply.get());
  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
    throw SqlError("COPY with STDIN or STDOUT is not supported", true);
  }
}

Field field_of(const PGresult* reply, int column) {
  std::string name = PQfname(reply, column);
  const int modifier = PQfmod(reply, column);
  switch (PQftype(reply, column)) {
    case oid::boolean: return {std::move(name), Type::boolean};
    case oid::bytea: return {std::move(name), Type::binary};
    case oid::int2: return {std::move(name), Type::integer, 4, 0};
    case oid::int4: return {std::move(name), Type::integer, 9, 0};
    case oid::int8: return {std::move(name), Type::integer, 15, 0};
    case oid::float4:
    case oid::float8: return {std::move(name), Type::number};
    case oid::numeric:
      if (modifier < 0) return {std::move(name), Type::big_number};
      // The scale is the low eleven bits, with a sign.
      return decimal_field(std::move(name), (modifier - 4) >> 16, (((modifier - 4) & 0x7ff) ^ 0x400) - 0x400);
    case oid::date:
    case oid::time:
    case oid::timetz: return {std::move(name), Type::date};
    case oid::timestamp:
    case oid::timestamptz: return {std::move(name), Type::timestamp, modifier < 0 ? 6 : modifier};
    case oid::bpchar:
    case oid::varchar: return {std::move(name), Type::string, modifier < 0 ? -1 : modifier - 4};
    default: return {std::move(name), Type::string};
  }
}

std::vector<Field> fields_of(const PGresult* reply) {
  std::vector<Field> fields;
  fields.reserve(PQnfields(reply));
  for (int column = 0; column < PQnfields(reply); ++column) fields.push_back(field_of(reply, column));
  return fields;
}

class PostgresqlCursor final : public Cursor {
 public:
  explicit PostgresqlCursor(PGconn* connection) : connection_(connection) {
    PQsetSingleRowMode(connection);
    advance();
    refuse_copy(reply_);
    fields_ = fields_of(reply_.get());
  }
  ~PostgresqlCursor() override { drain(connection_); }

  std::vector<Field> fields() const override { return fields_; }

  bool next(std::span<Cell> row) override {
    if (is_read_) advance();
    is_read_ = PQresultStatus(reply_.get()) == PGRES_SINGLE_TUPLE;
    if (!is_read_) {
      // The commit comes after the last row, and may fail.
      while (PGresult* more = PQgetResult(connection_)) checked(connection_, more);
      return false;
    }
    std::ranges::copy(cells_.of(reply_.get(), 0).first(row.size()), row.begin());
    return true;
  }

 private:
  void advance() {
    try {
      reply_ = checked(connection_, PQgetResult(connection_));
    } catch (const SqlError&) {
      drain(connection_);
      throw;
    }
  }

  PGconn* connection_;
  Reply reply_;
  bool is_read_ = false;
  std::vector<Field> fields_;
  ReplyCells cells_;
};

/// The rows of `COPY (query) TO STDOUT`, which libpq hands over with far less work than those of a result.
class CopyCursor final : public Cursor {
 public:
  CopyCursor(PGconn* connection, std::vector<Field> fields) : connection_(connection), fields_(std::move(fields)) {}
  ~CopyCursor() override {
    while (!has_ended_ && read_line() >= 0) continue;
    drain(connection_);
  }

  std::vector<Field> fields() const override { return fields_; }

  bool next(std::span<Cell> row) override {
    const int size = read_line();
    if (size < 0) {
      has_ended_ = true;
      if (size < -1) throw error_of(connection_, nullptr);
      while (PGresult* reply = PQgetResult(connection_)) checked(connection_, reply);
      return false;
    }
    char* const line = line_.get();
    const auto bytes = static_cast<std::size_t>(size);
    ByteScanner marks({line, bytes}, {'\t', '\n', '\\', '\\', '\\'});
    for (std::size_t column = 0, begin = 0; column < row.size(); ++column) {
      std::size_t end = marks.next();
      // Nulls and bytes begin with an escape too.
      const bool has_escapes = end < bytes && line[end] == '\\';
      while (end < bytes && line[end] == '\\') end = marks.next();
      if (end == bytes) throw SqlError("the query's columns changed while it began", true);
      if (has_escapes) {
        row[column] = unescaped(line + begin, fields_[column].type == Type::binary);
      } else {
        row[column].emplace(line + begin, end - begin);
      }
      begin = end + 1;
    }
    return true;
  }

 private:
  int read_line() {
    char* line = nullptr;
    const int size = PQgetCopyData(connection_, &line, 0);
    line_.reset(line);
    return size;
  }

  /// Undoes, in place, the escapes of the cell that begins at `at`.
  static Cell unescaped(char* at, bool is_binary) {
    char* const begin = at;
    if (at[0] == '\\' && at[1] == 'N') return std::nullopt;
    char* end = at;
    for (; *at != '\t' && *at != '\n'; ++at) {
      if (*at != '\\') [[likely]] {
        *end++ = *at;
        continue;
      }
      const std::size_t special = std::string_view("bfnrtv").find(*++at);
      *end++ = special == std::string_view::npos ? *at : "\b\f\n\r\t\v"[special];
    }
    if (!is_binary) return std::string_view(begin, end);
    *end = '\0';
    std::size_t size = 0;
    const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
        PQunescapeBytea(reinterpret_cast<const unsigned char*>(begin), &size), PQfreemem);
    if (!bytes) throw std::bad_alloc();
    std::memcpy(begin, bytes.get(), size);
    return std::string_view(begin, size);
  }

  PGconn* connection_;
  std::vector<Field> fields_;
  std::unique_ptr<char, decltype(&PQfreemem)> line_{nullptr, PQfreemem};
  bool has_ended_ = false;
};

/// As the server names it. Empty if it has no name.
std::string zone_of_process() {
  std::string zone = environment("TZ");
  std::error_code ignored;
  if (zone.empty()) zone = std::filesystem::read_symlink("/etc/localtime", ignored).string();
  constexpr std::string_view folder = "zoneinfo/";
  if (const std::size_t at = zone.find(folder); at != std::string::npos) zone.erase(0, at + folder.size());
  return zone.starts_with(':') ? zone.substr(1) : zone;
}

std::string take_tls_mode(DatabaseAddress& address) {
  const bool asks = address.take_flag("ssl", false);
  const std::string factory = address.take("sslfactory");
  const bool trusts_all = factory == "org.postgresql.ssl.NonValidatingFactory";
  if (!factory.empty() && !trusts_all) throw UserError("the option 'sslfactory' is not supported");
  std::string mode = address.take("sslmode");
  if (!mode.empty() || !asks) return mode;
  return trusts_all ? "require" : "verify-full";
}

class PostgresqlDriver final : public Driver {
 public:
  explicit PostgresqlDriver(DatabaseAddress& address)
      : is_redshift_(address.dialect == "redshift"),
        text_type_(address.take("stringtype") == "unspecified" ? oid::unknown : oid::varchar) {
    const std::string schema = address.take("currentSchema");
    const std::string login_timeout = address.take("loginTimeout");
    const std::string timeout = address.take("connectTimeout");
    const std::vector<std::pair<const char*, std::string>> settings = {
        {"host", address.host},
        {"port", address.port},
        {"dbname", address.database},
        {"user", address.user},
        {"password", address.password},
        {"client_encoding", "UTF8"},
        {"connect_timeout", "30"},  // Of a repeated key, the last that is not empty counts.
        {"connect_timeout", login_timeout},
        {"connect_timeout", timeout},
        {"fallback_application_name", "Samovar"},
        {"application_name", address.take("ApplicationName")},
        {"options", address.take("options")},
        {"sslmode", take_tls_mode(address)},
        {"sslrootcert", address.take("sslrootcert")},
        {"sslcert", address.take("sslcert")},
        {"sslkey", address.take("sslkey")},
        {"sslpassword", address.take("sslpassword")}};
    address.refuse_other_options(
        " reWriteBatchedInserts defaultRowFetchSize defaultFetchSize useCursorFetch prepareThreshold tcpKeepAlive "
        "socketTimeout binaryTransfer loggerLevel loglevel charSet characterEncoding useUnicode protocolVersion ");
    std::vector<const char*> keys(settings.size() + 1);
    std::vector<const char*> values(settings.size() + 1);
    for (std::size_t index = 0; index < settings.size(); ++index) {
      keys[index] = settings[index].first;
      values[index] = settings[index].second.c_str();
    }
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 0));
    if (PQstatus(raw()) != CONNECTION_OK) throw error_of(raw(), nullptr);
    canceller_.reset(PQgetCancel(raw()));
    PQsetNoticeProcessor(
        raw(), [](void*, const char*) {}, nullptr);
    std::string setup = fmt::format("SET DateStyle = ISO; SET extra_float_digits = {}", is_redshift_ ? 2 : 3);
    if (const std::string zone = zone_of_process(); !zone.empty()) setup += "; SET TIME ZONE " + literal(zone);
    if (!schema.empty()) setup += fmt::format("; SELECT set_config('search_path', {}, false)", literal(schema));
    checked(raw(), PQexec(raw(), setup.c_str()));
  }

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) override {
    // Only a query without values may hold several statements.
    if (!values.empty()) {
      send(statement, values);
    } else if (PQsendQuery(raw(), sql_of(statement).c_str()) == 0) {
      throw error_of(raw(), nullptr);
    }
    Reply last;
    while (Reply reply{PQgetResult(raw())}) {
      refuse_copy(reply);
      if (!last || PQresultStatus(last.get()) != PGRES_FATAL_ERROR) last = std::move(reply);
    }
    last = checked(raw(), last.release());
    SqlOutcome outcome{meta::parse_integer<std::int64_t>(PQcmdTuples(last.get())).value_or(0), PQntuples(last.get())};
    if (outcome.read > 0 && PQnfields(last.get()) > 0) {
      outcome.key = meta::parse_integer<std::int64_t>(PQgetvalue(last.get(), 0, 0));
    }
    return outcome;
  }

  std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) override {
    send(statement, values);
    return std::make_unique<PostgresqlCursor>(raw());
  }

  std::unique_ptr<Cursor> long_query(const Statement& select) override {
    std::vector<Field> fields = is_redshift_ ? std::vector<Field>() : describe(select, {});
    if (fields.empty()) return query(select, {});
    const Reply reply(PQexec(raw(), fmt::format("COPY ({}\n) TO STDOUT", sql_of(select)).c_str()));
    if (PQresultStatus(reply.get()) == PGRES_COPY_OUT) return std::make_unique<CopyCursor>(raw(), std::move(fields));
    if (error_of(raw(), reply.get()).is_fatal) throw error_of(raw(), reply.get());
    // Some servers that speak this protocol have no COPY. Any other fault comes again.
    return query(select, {});
  }

  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    return fields_of(describe_statement(raw(), sql_of(statement), oids_of(types)).get());
  }

  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> types) override {
    return is_redshift_ ? nullptr : make_bulk_insert(raw(), target, types, oids_of(types));
  }

  std::unique_ptr<BulkStatement> bulk_statement(const RepeatedStatement& statement,
                                                std::span<const Type> types) override {
    return is_redshift_ ? nullptr : make_bulk_statement(raw(), statement, oids_of(types));
  }

  std::optional<PlainTable> plain_table(const InsertTarget& target) override {
    return is_redshift_ ? std::nullopt : examine_table(raw(), target);
  }

  std::string literal(std::string_view text) override {
    const std::unique_ptr<char, decltype(&PQfreemem)> escaped(
        PQescapeLiteral(raw(), without_nul(text).data(), text.size()), PQfreemem);
    if (!escaped) throw error_of(raw(), nullptr);
    return escaped.get();
  }

  bool in_transaction() override { return PQtransactionStatus(raw()) != PQTRANS_IDLE; }

  void cancel() noexcept override {
    std::array<char, 256> ignored{};
    PQcancel(canceller_.get(), ignored.data(), static_cast<int>(ignored.size()));
  }

 private:
  PGconn* raw() const { return connection_.get(); }

  Oid oid_of(Type type) const {
    switch (type) {
      case Type::integer: return oid::int8;
      case Type::number: return oid::float8;
      case Type::big_number: return oid::numeric;
      case Type::boolean: return oid::boolean;
      case Type::binary: return oid::bytea;
      case Type::string: return text_type_;
      default: return oid::unknown;
    }
  }

  std::vector<Oid> oids_of(std::span<const Type> types) const {
    std::vector<Oid> oids(types.size());
    std::ranges::transform(types, oids.begin(), [&](Type type) { return oid_of(type); });
    return oids;
  }

  void send(const Statement& statement, std::span<const SqlValue> values) {
    std::vector<Oid> oids(values.size());
    std::ranges::transform(values, oids.begin(), [&](const SqlValue& value) { return oid_of(value.type); });
    const Parameters parameters(values);
    if (PQsendQueryParams(raw(), sql_of(statement).c_str(), static_cast<int>(values.size()), oids.data(),
                          parameters.from(0), nullptr, nullptr, 0) == 0) {
      throw error_of(raw(), nullptr);
    }
  }

  bool is_redshift_;  ///< Which has no COPY FROM STDIN.
  Oid text_type_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> canceller_{nullptr, PQfreeCancel};
};

}  // namespace

extern "C" void samovar_connect(DatabaseAddress& address, std::unique_ptr<Driver>& driver) {
  driver = std::make_unique<PostgresqlDriver>(address);
}

}  // namespace samovar::engine
