#include "engine/modules/postgresql/postgresql_bulk.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "engine/modules/postgresql/binary_copy.h"
#include "engine/text/hex.h"
#include "meta/text.h"

namespace samovar::engine::postgresql {
namespace {

class Copy final : public BulkInsert {
 public:
  Copy(PGconn* connection, const InsertTarget& target, std::vector<Oid> columns, bool is_binary)
      : connection_(connection),
        sql_(fmt::format("COPY {} ({}) FROM STDIN{}", target.table, comma_list(target.columns),
                         is_binary ? " (FORMAT binary)" : "")),
        columns_(std::move(columns)),
        is_binary_(is_binary) {}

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
    insert_parts([&](std::size_t rows) {
      const auto part = values.first(std::min(values.size(), rows * columns_.size()));
      values = values.subspan(part.size());
      return part;
    });
  }

  void insert_parts(const Parts& next) override {
    // Small, so that the server need not wait for the first.
    constexpr std::size_t part_rows = 256;
    checked(connection_, PQexec(connection_, sql_.c_str()));
    try {
      if (is_binary_) send(binary_header);
      auto part = next(part_rows);
      while (!part.empty() && send(spelled(part))) part = next(part_rows);
      if (is_binary_) send(binary_trailer);
    } catch (...) {
      PQputCopyEnd(connection_, "a value cannot be sent");
      drain(connection_);
      throw;
    }
    PQputCopyEnd(connection_, nullptr);
    PGresult* reply = PQgetResult(connection_);
    drain(connection_);
    checked(connection_, reply);
  }

 private:
  bool send(std::string_view bytes) {
    constexpr std::size_t block = 1 << 16;
    for (std::size_t sent = 0; sent < bytes.size(); sent += block) {
      if (PQputCopyData(connection_, &bytes[sent], static_cast<int>(std::min(block, bytes.size() - sent))) != 1)
        return false;
    }
    return true;
  }

  /// Valid until the next call.
  std::string_view spelled(std::span<const SqlValue> values) {
    // Escapes and hexadecimal digits at most double a text.
    std::size_t room = 0;
    for (const SqlValue& value : values) room += 2 * value.text.value_or("").size() + binary_overhead;
    if (text_.size() < room) text_.resize(room);
    char* at = text_.data();
    for (std::size_t first = 0; first < values.size(); first += columns_.size()) {
      const std::span<const SqlValue> row = values.subspan(first, columns_.size());
      at = is_binary_ ? put_binary_row(row, columns_, at) : put_row(row, at);
    }
    return {text_.data(), at};
  }

  char* put_row(std::span<const SqlValue> row, char* at) const {
    for (std::size_t column = 0; column < row.size(); ++column) {
      at = put(row[column], columns_[column], at);
      *at++ = column + 1 < row.size() ? '\t' : '\n';
    }
    return at;
  }

  static char* put(const SqlValue& value, Oid column, char* at) {
    using namespace std::string_view_literals;
    if (!value.text) return std::ranges::copy("\\N"sv, at).out;
    std::string_view text = *value.text;
    if (value.type == Type::binary) return std::ranges::copy("\\\\x" + in_hex(text), at).out;
    if (value.type == Type::number && column == oid::numeric && text.size() > 15) {
      return std::ranges::copy(in_fifteen_digits(text), at).out;
    }
    for (const char letter : text) {
      if (letter != '\\' && static_cast<unsigned char>(letter) > '\r') [[likely]] {
        *at++ = letter;
        continue;
      }
      without_nul({&letter, 1});
      const std::size_t special = "\\\t\n\r"sv.find(letter);
      if (special != std::string_view::npos) *at++ = '\\';
      *at++ = special != std::string_view::npos ? "\\tnr"[special] : letter;
    }
    return at;
  }

  PGconn* connection_;
  std::string sql_;
  std::vector<Oid> columns_;
  bool is_binary_;
  std::string text_;
};

/// Sends a statement many times before it reads the answers. The server runs them in turn, and skips those that follow
/// a failure.
class Pipeline final : public BulkStatement, public BulkInsert {
 public:
  Pipeline(PGconn* connection, const Statement& statement, std::vector<Oid> oids)
      : connection_(connection), sql_(sql_of(statement)), oids_(std::move(oids)) {}

  void insert(std::span<const SqlValue> values) override { run(values, {}); }

  void run(std::span<const SqlValue> values, const Sink& sink) override {
    // While libpq waits to send, it keeps whatever answers come.
    constexpr std::size_t most_under_way = 256;
    const std::size_t width = oids_.size();
    const std::size_t rows = values.size() / width;
    checked(connection_, PQprepare(connection_, "", sql_.c_str(), static_cast<int>(width), oids_.data()));
    for (std::size_t first = 0; first < rows; first += most_under_way) {
      const std::size_t count = std::min(most_under_way, rows - first);
      send(Parameters(values.subspan(first * width, count * width)), count);
      std::exception_ptr failure;
      for (std::size_t row = first; row < first + count; ++row) receive(row, sink, failure);
      const Reply end(PQgetResult(connection_));
      const bool has_ended = PQresultStatus(end.get()) == PGRES_PIPELINE_SYNC && PQexitPipelineMode(connection_) == 1;
      if (!has_ended) throw error_of(connection_, nullptr);
      if (failure) std::rethrow_exception(failure);
    }
  }

 private:
  void send(const Parameters& parameters, std::size_t rows) {
    const auto width = static_cast<int>(oids_.size());
    bool is_sent = PQenterPipelineMode(connection_) == 1;
    for (std::size_t row = 0; is_sent && row < rows; ++row) {
      const char* const* values = parameters.from(row * oids_.size());
      is_sent =
          (plans_each_ ? PQsendQueryParams(connection_, sql_.c_str(), width, oids_.data(), values, nullptr, nullptr, 0)
                       : PQsendQueryPrepared(connection_, "", width, values, nullptr, nullptr, 0)) == 1;
    }
    if (!is_sent || PQpipelineSync(connection_) != 1) throw error_of(connection_, nullptr);
  }

  /// Reads one statement's answer to its end, whatever fails.
  void receive(std::size_t row, const Sink& sink, std::exception_ptr& failure) {
    PQsetSingleRowMode(connection_);
    while (PGresult* raw = PQgetResult(connection_)) {
      try {
        const Reply reply = checked(connection_, raw);
        for (int found = 0; !failure && found < PQntuples(raw); ++found) sink(row, cells_.of(raw, found));
      } catch (...) {
        if (!failure) failure = std::current_exception();
      }
    }
  }

  PGconn* connection_;
  std::string sql_;
  std::vector<Oid> oids_;
  /// An update that is planned for its values refuses one that does not fit even if no row matches.
  bool plans_each_ = sql_.starts_with("UPDATE ");
  ReplyCells cells_;
};

/// One statement for all rows. The values of each place are an array, of the very type that the place has in the
/// statement for one row.
class SetStatement final : public BulkStatement {
 public:
  SetStatement(PGconn* connection, const RepeatedStatement& statement, std::vector<Oid> types,
               std::vector<Oid> array_types)
      : connection_(connection), oids_(std::move(array_types)) {
    std::string arrays;
    std::string names;
    for (std::size_t place = 0; place < oids_.size(); ++place) {
      arrays += fmt::format("{}${}", place == 0 ? "" : ", ", place + 1);
      names += fmt::format("samovar_{}, ", place);
    }
    const std::string rows = fmt::format("unnest({}) WITH ORDINALITY samovar_values({}samovar_row)", arrays, names);
    std::size_t filled = 0;
    const auto fill = [&](std::size_t /*place*/, std::string& sql) { sql += fmt::format(" samovar_{} ", filled++); };
    const std::string head = statement.head.filled(fill);
    const std::string tail = statement.tail.filled(fill);
    using enum RepeatedStatement::Verb;
    sql_ = statement.verb == select
               ? fmt::format("SELECT samovar_row, found.* FROM {}, LATERAL ({}{}\n) found", rows, head, tail)
               : fmt::format("{} {} {}{}", head, statement.verb == update ? "FROM" : "USING", rows, tail);
    if (statement.verb != update) return;
    sql_ += " RETURNING samovar_row";
    unmatched_.emplace(connection, statement.whole(), std::move(types));
  }

  void run(std::span<const SqlValue> values, const Sink& sink) override {
    std::vector<std::string> arrays(oids_.size(), "{");
    for (std::size_t index = 0; index < values.size(); ++index) append(values[index], arrays[index % arrays.size()]);
    std::vector<const char*> pointers(arrays.size());
    for (std::size_t place = 0; place < arrays.size(); ++place) {
      arrays[place].back() = '}';
      pointers[place] = arrays[place].c_str();
    }
    const Reply reply = checked(connection_, PQexecParams(connection_, sql_.c_str(), static_cast<int>(oids_.size()),
                                                          oids_.data(), pointers.data(), nullptr, nullptr, 0));
    std::vector<bool> has_matched(values.size() / oids_.size());
    for (int row = 0; row < PQntuples(reply.get()); ++row) {
      const std::span<const Cell> cells = cells_.of(reply.get(), row);
      const std::size_t asked = *meta::parse_integer<std::size_t>(*cells.front()) - 1;
      has_matched[asked] = true;
      if (!unmatched_) sink(asked, cells.subspan(1));
    }
    if (!unmatched_) return;
    std::vector<SqlValue> unchecked;
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (!has_matched[index / oids_.size()]) unchecked.push_back(values[index]);
    }
    if (!unchecked.empty()) unmatched_->run(unchecked, {});
  }

 private:
  static void append(const SqlValue& value, std::string& array) {
    if (!value.text) {
      array += "NULL,";
    } else if (value.type == Type::binary) {
      array.append(R"("\\x)").append(in_hex(*value.text)).append("\",");
    } else {
      array += '"';
      for (const char letter : without_nul(*value.text)) {
        if (letter == '"' || letter == '\\') array += '\\';
        array += letter;
      }
      array += "\",";
    }
  }

  PGconn* connection_;
  std::vector<Oid> oids_;
  std::string sql_;
  std::optional<Pipeline> unmatched_;  ///< For an update: has the server check the values that it has stored nowhere.
  ReplyCells cells_;
};

Reply ask(PGconn* connection, const std::string& sql, std::initializer_list<const char*> values) {
  return checked(connection, PQexecParams(connection, sql.c_str(), static_cast<int>(values.size()), nullptr,
                                          values.begin(), nullptr, nullptr, 0));
}

Reply describe_columns(PGconn* connection, const InsertTarget& target) {
  return describe_statement(connection, fmt::format("SELECT {} FROM {}", comma_list(target.columns), target.table), {});
}

/// The table $1, and those that inherit from it or are its partitions.
constexpr const char* with_family = R"(
  with recursive family(id) as (
    select to_regclass($1)::oid union select inhrelid from pg_inherits, family where inhparent = id) )";

/// Whether the table takes many rows as it takes one at a time. Rows that are tried again would leave a gap in a
/// sequence.
bool is_plain(PGconn* connection, const InsertTarget& target) {
  const Reply reply = ask(connection, std::string(with_family) + R"(
    select bool_and(relkind in ('r', 'p') and not relhasrules and not relrowsecurity
      and not exists (select 1 from pg_trigger where tgrelid = id and (tgdeferrable or not tgisinternal))
      and not exists (select 1 from pg_constraint where conrelid = id and confrelid = id)
      and not exists (select 1 from pg_attribute where attrelid = id
                      and attidentity <> '' and $2)
      and not exists (select 1 from pg_attrdef where adrelid = id
                      and pg_get_expr(adbin, adrelid) like '%nextval(%' and $2))
    from family join pg_class on oid = id)",
                          {target.table.c_str(), target.goes_on_after_errors ? "t" : "f"});
  return *PQgetvalue(reply.get(), 0, 0) == 't';
}

/// Whether a row of facts, which begins with a column's number in its table, is about this column of a query.
bool is_about(const Reply& facts, int row, const Reply& described, int column) {
  return PQftablecol(described.get(), column) == meta::parse_integer<int>(PQgetvalue(facts.get(), row, 0));
}

PlainTable::Equality equality_of(Oid type, int modifier) {
  using enum PlainTable::Equality;
  switch (type) {
    case oid::int2:
    case oid::int4:
    case oid::int8: return integer;
    // The bit is the sign of the scale.
    case oid::numeric: return modifier < 0 || ((modifier - 4) & 0x400) == 0 ? integer : unknown;
    case oid::text:
    case oid::bpchar:
    case oid::varchar: return text;
    case oid::uuid: return uuid;
    case oid::date: return day;
    case oid::timestamp:
    case oid::timestamptz: return modifier < 0 || modifier == 6 ? microsecond : second;
    default: return unknown;
  }
}

}  // namespace

std::unique_ptr<BulkInsert> make_bulk_insert(PGconn* connection, const InsertTarget& target,
                                             std::span<const Type> types, std::vector<Oid> oids) {
  if (!is_plain(connection, target)) return nullptr;
  const Reply described = describe_columns(connection, target);
  const Reply generated =
      ask(connection, "select attnum from pg_attribute where attrelid = to_regclass($1) and attidentity = 'a'",
          {target.table.c_str()});
  std::vector<Oid> columns(types.size());
  bool can_copy = true;
  bool is_binary = true;
  for (std::size_t column = 0; column < types.size(); ++column) {
    columns[column] = PQftype(described.get(), static_cast<int>(column));
    can_copy = can_copy && Copy::keeps_meaning(types[column], columns[column]);
    is_binary = is_binary && has_binary_form(types[column], columns[column]);
    // COPY fills a column that is generated always, which an insert may not.
    for (int row = 0; row < PQntuples(generated.get()); ++row) {
      can_copy = can_copy && !is_about(generated, row, described, static_cast<int>(column));
    }
    // As with COPY, the server reads text as the column needs.
    if (types[column] == Type::string) oids[column] = oid::unknown;
  }
  if (can_copy) return std::make_unique<Copy>(connection, target, std::move(columns), is_binary);
  return std::make_unique<Pipeline>(connection, insert_statement(target.table, target.columns), std::move(oids));
}

std::unique_ptr<BulkStatement> make_bulk_statement(PGconn* connection, const RepeatedStatement& statement,
                                                   std::vector<Oid> oids) {
  if (statement.verb != RepeatedStatement::Verb::other) {
    const Reply described = describe_statement(connection, sql_of(statement.whole()), oids);
    std::vector<std::string> types(oids.size());
    for (std::size_t place = 0; place < types.size(); ++place) {
      types[place] = std::to_string(PQparamtype(described.get(), static_cast<int>(place)));
    }
    // unnest would take a value of a composite type apart.
    const Reply found = ask(connection, R"(
      select typarray from unnest($1::oid[]) with ordinality wanted(id, place) join pg_type on oid = id
      where typarray <> 0 and typdelim = ',' and typcategory <> 'C' order by place)",
                            {fmt::format("{{{}}}", comma_list(types)).c_str()});
    if (std::cmp_equal(PQntuples(found.get()), oids.size())) {
      std::vector<Oid> arrays(oids.size());
      for (std::size_t place = 0; place < oids.size(); ++place) {
        arrays[place] = *meta::parse_integer<Oid>(PQgetvalue(found.get(), static_cast<int>(place), 0));
      }
      return std::make_unique<SetStatement>(connection, statement, std::move(oids), std::move(arrays));
    }
  }
  return std::make_unique<Pipeline>(connection, statement.whole(), std::move(oids));
}

std::optional<PlainTable> examine_table(PGconn* connection, const InsertTarget& target) {
  if (!is_plain(connection, target)) return std::nullopt;
  const Reply described = describe_columns(connection, target);
  // An index on an expression or on a generated column may depend on any other, and so may a partial one.
  const Reply facts = ask(connection, std::string(with_family) + R"(
    select a.attnum, a.attgenerated = '' and coalesce(collisdeterministic, true),
      exists (select 1 from family join pg_index on indrelid = id join pg_attribute part on part.attrelid = id
              where (indisunique or indisexclusion) and (indexprs is not null or indpred is not null
                or part.attnum = any (indkey) and (part.attname = a.attname or part.attgenerated <> ''))),
      exists (select 1 from family join pg_constraint on confrelid = id
              where confupdtype not in ('a', 'r') or confdeltype not in ('a', 'r'))
    from pg_attribute a left join pg_collation c on c.oid = a.attcollation where a.attrelid = to_regclass($1))",
                          {target.table.c_str()});
  PlainTable table{std::vector<PlainTable::Column>(target.columns.size())};
  for (int row = 0; row < PQntuples(facts.get()); ++row) {
    const auto is_true = [&](int fact) { return *PQgetvalue(facts.get(), row, fact) == 't'; };
    table.cascades = is_true(3);
    for (int column = 0; column < PQnfields(described.get()); ++column) {
      if (!is_about(facts, row, described, column)) continue;
      table.columns[column].is_unique = is_true(2);
      if (!is_true(1)) continue;
      table.columns[column].equality = equality_of(PQftype(described.get(), column), PQfmod(described.get(), column));
    }
  }
  return table;
}

}  // namespace samovar::engine::postgresql
