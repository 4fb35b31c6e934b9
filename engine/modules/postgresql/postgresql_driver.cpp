#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include <libpq-fe.h>

#include "engine/database/driver.h"
#include "engine/runtime/environment.h"
#include "engine/text/hex.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// The server's fixed numbers for its own types.
namespace oid {
constexpr Oid unknown = 0, boolean = 16, bytea = 17, int8 = 20, int2 = 21, int4 = 23, text = 25, float4 = 700,
              float8 = 701, bpchar = 1042, varchar = 1043, date = 1082, time = 1083, timestamp = 1114,
              timestamptz = 1184, timetz = 1266, numeric = 1700;
}

struct ClearReply {
  void operator()(PGresult* reply) const { PQclear(reply); }
};
using Reply = std::unique_ptr<PGresult, ClearReply>;

SqlError error_of(PGconn* connection, const PGresult* reply) {
  const char* state = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
  const char* primary = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || primary == nullptr) return {meta::trimmed(PQerrorMessage(connection)), true};
  const char* detail = PQresultErrorField(reply, PG_DIAG_MESSAGE_DETAIL);
  // The connection, the transaction, resources, locks, the operator, the system and the server itself.
  constexpr auto fatal = std::to_array<std::string_view>({"08", "25P", "40", "53", "55P", "57", "58", "XX"});
  return {
      detail == nullptr ? std::string(primary) : fmt::format("{}. {}", primary, detail),
      std::ranges::any_of(fatal, [&](std::string_view start) { return std::string_view(state).starts_with(start); })};
}

Reply checked(PGconn* connection, PGresult* raw) {
  Reply reply(raw);
  const ExecStatusType status = PQresultStatus(raw);
  if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) throw error_of(connection, raw);
  return reply;
}

/// Reads what is left of an answer, so that the connection can be used again.
void drain(PGconn* connection) {
  while (const Reply reply{PQgetResult(connection)}) {
    const ExecStatusType status = PQresultStatus(reply.get());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return;
  }
}

void refuse_copy(const Reply& reply) {
  const ExecStatusType status = PQresultStatus(reply.get());
  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) {
    throw SqlError("COPY with STDIN or STDOUT is not supported", true);
  }
}

std::string_view without_nul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw SqlError("PostgreSQL takes no NUL character in text", false);
  return text;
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
    bytes_.clear();
    for (std::size_t column = 0; column < row.size(); ++column) row[column] = cell(static_cast<int>(column));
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

  Cell cell(int column) {
    if (PQgetisnull(reply_.get(), 0, column) != 0) return std::nullopt;
    const char* text = PQgetvalue(reply_.get(), 0, column);
    if (fields_[column].type != Type::binary) return std::string_view(text, PQgetlength(reply_.get(), 0, column));
    std::size_t size = 0;
    bytes_.emplace_back(PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size), PQfreemem);
    if (!bytes_.back()) throw std::bad_alloc();
    return std::string_view(static_cast<const char*>(bytes_.back().get()), size);
  }

  PGconn* connection_;
  Reply reply_;
  bool is_read_ = false;
  std::vector<Field> fields_;
  std::vector<std::unique_ptr<void, decltype(&PQfreemem)>> bytes_;
};

class Copy final : public BulkInsert {
 public:
  Copy(PGconn* connection, const InsertTarget& target, std::vector<Oid> columns)
      : connection_(connection),
        sql_(fmt::format("COPY {} ({}) FROM STDIN", target.table, comma_list(target.columns))),
        columns_(std::move(columns)) {}

  /// Whether a value's text means to the column what the value does when it is cast.
  static bool keeps_meaning(Type type, Oid column) {
    const bool has_fractions = column == oid::numeric || column == oid::float4 || column == oid::float8;
    switch (type) {
      case Type::number:
      case Type::big_number: return has_fractions;
      case Type::integer:
        return has_fractions || column == oid::int2 || column == oid::int4 || column == oid::int8 ||
               column == oid::text || column == oid::varchar;
      case Type::boolean: return column == oid::boolean;
      case Type::binary: return column == oid::bytea;
      default: return true;
    }
  }

  void insert(std::span<const SqlValue> values) override {
    text_.clear();
    for (std::size_t first = 0; first < values.size(); first += columns_.size()) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        append(values[first + column], columns_[column]);
        text_ += '\t';
      }
      text_.back() = '\n';
    }
    checked(connection_, PQexec(connection_, sql_.c_str()));
    constexpr std::size_t block = 1 << 16;
    for (std::size_t sent = 0; sent < text_.size(); sent += block) {
      if (PQputCopyData(connection_, &text_[sent], static_cast<int>(std::min(block, text_.size() - sent))) != 1) break;
    }
    PQputCopyEnd(connection_, nullptr);
    PGresult* reply = PQgetResult(connection_);
    drain(connection_);
    checked(connection_, reply);
  }

 private:
  void append(const SqlValue& value, Oid column) {
    if (!value.text) {
      text_ += "\\N";
    } else if (value.type == Type::binary) {
      text_.append("\\\\x").append(in_hex(*value.text));
    } else if (value.type == Type::number && column == oid::numeric && value.text->size() > 15) {
      // The server's cast keeps fifteen digits.
      double number = 0;
      std::from_chars(value.text->data(), value.text->data() + value.text->size(), number);
      text_ += fmt::format("{:.15g}", number);
    } else {
      for (const char letter : without_nul(*value.text)) {
        switch (letter) {
          case '\\': text_ += "\\\\"; break;
          case '\t': text_ += "\\t"; break;
          case '\n': text_ += "\\n"; break;
          case '\r': text_ += "\\r"; break;
          default: text_ += letter;
        }
      }
    }
  }

  PGconn* connection_;
  std::string sql_;
  std::vector<Oid> columns_;
  std::string text_;
};

/// Finds the table if COPY treats it as single inserts do. A COPY that is tried again would leave a gap in a sequence.
constexpr const char* plain_table_query = R"(
  select 1 from pg_class c
  where c.oid = to_regclass($1) and relkind in ('r', 'p') and not relhasrules and not relrowsecurity
    and not exists (select 1 from pg_trigger where tgrelid = c.oid and not tgisinternal)
    and not exists (select 1 from pg_constraint where conrelid = c.oid and confrelid = c.oid)
    and not exists (select 1 from pg_attribute where attrelid = c.oid
                    and (attidentity = 'a' or attidentity = 'd' and $2))
    and not exists (select 1 from pg_attrdef where adrelid = c.oid
                    and pg_get_expr(adbin, adrelid) like '%nextval(%' and $2))";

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

  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    std::vector<Oid> oids(types.size());
    std::ranges::transform(types, oids.begin(), [&](Type type) { return oid_of(type); });
    checked(raw(), PQprepare(raw(), "", sql_of(statement).c_str(), static_cast<int>(oids.size()), oids.data()));
    return fields_of(checked(raw(), PQdescribePrepared(raw(), "")).get());
  }

  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> types) override {
    if (is_redshift_) return nullptr;
    const std::array<const char*, 2> values = {target.table.c_str(), target.goes_on_after_errors ? "t" : "f"};
    const Reply plain =
        checked(raw(), PQexecParams(raw(), plain_table_query, 2, nullptr, values.data(), nullptr, nullptr, 0));
    if (PQntuples(plain.get()) == 0) return nullptr;
    const std::string select = fmt::format("SELECT {} FROM {}", comma_list(target.columns), target.table);
    checked(raw(), PQprepare(raw(), "", select.c_str(), 0, nullptr));
    const Reply described = checked(raw(), PQdescribePrepared(raw(), ""));
    std::vector<Oid> columns(types.size());
    for (std::size_t column = 0; column < types.size(); ++column) {
      columns[column] = PQftype(described.get(), static_cast<int>(column));
      if (!Copy::keeps_meaning(types[column], columns[column])) return nullptr;
    }
    return std::make_unique<Copy>(raw(), target, std::move(columns));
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

  static std::string sql_of(const Statement& statement) {
    std::string text =
        statement.filled([](std::size_t place, std::string& sql) { sql += fmt::format(" ${} ", place + 1); });
    without_nul(text);
    return text;
  }

  void send(const Statement& statement, std::span<const SqlValue> values) {
    std::vector<Oid> oids(values.size());
    std::vector<std::string> texts(values.size());
    std::vector<const char*> pointers(values.size());
    for (std::size_t place = 0; place < values.size(); ++place) {
      const auto& [type, text] = values[place];
      oids[place] = oid_of(type);
      if (!text) continue;
      texts[place] = type == Type::binary ? "\\x" + in_hex(*text) : std::string(without_nul(*text));
      pointers[place] = texts[place].c_str();
    }
    if (PQsendQueryParams(raw(), sql_of(statement).c_str(), static_cast<int>(values.size()), oids.data(),
                          pointers.data(), nullptr, nullptr, 0) == 0) {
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
