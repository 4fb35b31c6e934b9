#include "engine/database/ddl.h"

#include <algorithm>
#include <set>

#include "engine/database/script.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// From this length on, Kettle takes a String to be a large object.
constexpr int large_object_length = 9'999'999;

/// A number's digits, as Kettle counts them.
struct Digits {
  explicit Digits(const Field& field)
      : length(field.length), scale(field.type == Type::integer ? 0 : field.precision) {}

  std::int64_t length;
  std::int64_t scale;
};

std::string number_type(const Field& field, SqlFamily family) {
  const auto [length, scale] = Digits(field);
  const std::string_view whole = length > 9 ? "BIGINT" : "INT";
  switch (family) {
    case SqlFamily::sqlite: return scale != 0 || length < 0 || length > 18 ? "NUMERIC" : "INTEGER";
    case SqlFamily::mysql:
      if (scale == 0) return length > 18 ? fmt::format("DECIMAL({})", length) : std::string(whole);
      if (length <= 15) return "DOUBLE";
      return scale > 0 ? fmt::format("DECIMAL({}, {})", length, scale) : fmt::format("DECIMAL({})", length);
    case SqlFamily::oracle:
      if (field.type == Type::integer) return "INTEGER";
      if (length <= 0) return "NUMBER";
      return scale > 0 ? fmt::format("NUMBER({}, {})", length, scale) : fmt::format("NUMBER({})", length);
    case SqlFamily::sql_server:
      if (scale == 0) return length > 18 ? fmt::format("DECIMAL({},0)", length) : std::string(whole);
      return scale > 0 && length > 0 ? fmt::format("DECIMAL({},{})", length, scale) : "FLOAT(53)";
    default:
      if (length <= 0) return "DOUBLE PRECISION";
      if (scale < 0 && length > 18) return "NUMERIC";
      if (scale > 0 || length > 18) return fmt::format("NUMERIC({}, {})", length + scale, scale);
      return length > 9 ? "BIGINT" : length < 5 ? "SMALLINT" : "INTEGER";
  }
}

std::string text_type(int length, SqlFamily family) {
  const std::string sized = fmt::format("VARCHAR({})", length);
  switch (family) {
    case SqlFamily::sqlite: return "TEXT";
    case SqlFamily::mysql:
      if (length <= 1) return length == 1 ? "CHAR(1)" : "TINYTEXT";
      if (length < 1 << 16) return length < 1 << 8 ? sized : "TEXT";
      return length < 1 << 24 ? "MEDIUMTEXT" : "LONGTEXT";
    case SqlFamily::oracle:
      if (length <= 1) return length == 1 ? "CHAR(1)" : "VARCHAR2(2000)";
      return length <= 2000 ? fmt::format("VARCHAR2({})", length) : "CLOB";
    case SqlFamily::sql_server: return length <= 0 ? "VARCHAR(100)" : length < 8000 ? sized : "TEXT";
    default: return length <= 0 || length >= large_object_length ? "TEXT" : sized;
  }
}

std::string column_type(const Field& field, const Connection& connection) {
  const SqlFamily family = connection.sql.family();
  const bool is_sql_server = family == SqlFamily::sql_server;
  switch (field.type) {
    case Type::integer:
    case Type::number:
    case Type::big_number: return number_type(field, family);
    case Type::date:
    case Type::timestamp:
      if (family == SqlFamily::oracle)
        return field.type == Type::timestamp && connection.has_timestamps ? "TIMESTAMP" : "DATE";
      return is_sql_server || family == SqlFamily::mysql || family == SqlFamily::sqlite ? "DATETIME" : "TIMESTAMP";
    case Type::boolean:
      if (!connection.has_booleans || family == SqlFamily::oracle || family == SqlFamily::sqlite) return "CHAR(1)";
      return is_sql_server ? "BIT" : "BOOLEAN";
    case Type::binary:
      if (family == SqlFamily::postgresql) return "BYTEA";
      if (family == SqlFamily::redshift) return "VARBYTE";
      return is_sql_server ? "VARBINARY(MAX)" : family == SqlFamily::mysql ? "LONGBLOB" : "BLOB";
    default: return text_type(field.length, family);
  }
}

std::string column_definition(const Field& field, const TableNeed& need, const Connection& connection) {
  const SqlSpelling& spelling = connection.sql;
  const auto type = [&]() -> std::string {
    if (field.name != need.technical_key || !need.sequence.empty()) return column_type(field, connection);
    switch (spelling.family()) {
      case SqlFamily::postgresql: return "BIGSERIAL";
      case SqlFamily::sqlite: return "INTEGER PRIMARY KEY AUTOINCREMENT";
      case SqlFamily::mysql:
        return fmt::format("BIGINT {}NOT NULL PRIMARY KEY", need.generates_key ? "AUTO_INCREMENT " : "");
      case SqlFamily::sql_server:
        return fmt::format("BIGINT PRIMARY KEY{}", need.generates_key ? " IDENTITY(0,1)" : "");
      default: return column_type(field, connection);
    }
  };
  return fmt::format("{} {}", spelling.name(field.name), type());
}

/// Whether the field states a size that the column has no room for, and its own type would take all the column holds.
bool needs_widening(const Field& column, const Field& field) {
  if (column.length <= 0 || field.length <= 0) return false;
  if (column.type == Type::string) return field.type == Type::string && field.length > column.length;
  if (!is_numeric(column.type) || !is_numeric(field.type)) return false;
  const Digits has(column);
  const Digits wants(field);
  // A BIGINT counts as 15 digits, and holds any Integer.
  if (has.scale < 0 || wants.scale < 0 ||
      (column.type == Type::integer && has.length >= 15 && wants.scale == 0 && wants.length <= 18)) {
    return false;
  }
  const std::int64_t whole_digits = (wants.length - wants.scale) - (has.length - has.scale);
  return whole_digits >= 0 && wants.scale >= has.scale && (whole_digits > 0 || wants.scale > has.scale);
}

/// Compares a table with what is needed of it.
class Fitting {
 public:
  Fitting(const TableNeed& need, Database& database)
      : need_(need),
        database_(database),
        connection_(database.connection()),
        sql_(database.sql()),
        table_(database.table(need.schema, need.table)) {}

  std::vector<std::string> statements() && {
    const bool exists = database_.has_table(table_);
    std::set<std::string> indexed;
    if (exists) {
      alter();
      indexed = indexed_columns();
    } else {
      statements_.push_back(create_table_sql(connection_, table_, need_));
      const bool has_primary_key = statements_.back().find(" PRIMARY KEY") != std::string::npos;
      if (has_primary_key) indexed.insert(meta::name_key(need_.technical_key));
    }
    // Redshift has no indexes, and those of an unknown database cannot be found.
    if (sql_.family() != SqlFamily::redshift && (!exists || sql_.family() != SqlFamily::generic)) add_indexes(indexed);
    if (!need_.sequence.empty() && !has_sequence()) {
      statements_.push_back(
          fmt::format("CREATE SEQUENCE {} START WITH 1 INCREMENT BY 1", database_.table(need_.schema, need_.sequence)));
    }
    return std::move(statements_);
  }

 private:
  std::vector<TextRow> ask(std::string_view sql, std::initializer_list<std::string_view> texts) {
    std::vector<SqlValue> values;
    values.reserve(texts.size());
    for (const std::string_view text : texts) values.push_back({Type::none, text});
    return database_.ask(cut_at_marks(sql, sql_.family()), values);
  }

  void alter() {
    const Layout present(database_.describe_columns(table_, std::vector<std::string>(1, "*")));
    for (const Field& field : need_.columns) {
      const std::string definition = column_definition(field, need_, connection_);
      if (const auto column = present.find(field.name)) {
        if (field.name != need_.technical_key) widen(present[*column], field);
      } else if (sql_.family() == SqlFamily::oracle) {
        statements_.push_back(fmt::format("ALTER TABLE {} ADD ({})", table_, definition));
      } else {
        const std::string_view word = sql_.family() == SqlFamily::sql_server ? "" : "COLUMN ";
        statements_.push_back(fmt::format("ALTER TABLE {} ADD {}{}", table_, word, definition));
      }
    }
  }

  void widen(const Field& column, const Field& field) {
    if (sql_.family() == SqlFamily::mysql) return widen_on_mysql(column, field);
    if (sql_.family() == SqlFamily::sqlite || !needs_widening(column, field)) return;
    const std::string name = sql_.name(field.name);
    const std::string type = column_type(field, connection_);
    if (sql_.family() == SqlFamily::oracle) {
      statements_.push_back(fmt::format("ALTER TABLE {} MODIFY ({} {})", table_, name, type));
    } else if (sql_.family() == SqlFamily::sql_server) {
      // The statement replaces both whether the column may be null and whether it holds Unicode.
      const TextRow facts = ask("SELECT is_nullable, TYPE_NAME(system_type_id) FROM sys.columns "
                                "WHERE object_id = OBJECT_ID(?) AND name = ?",
                                {table_, column.name})
                                .at(0);
      const bool is_national = facts.at(1) == "nvarchar" || facts[1] == "nchar";
      const std::string national = field.length > 4000 ? "NVARCHAR(MAX)" : "N" + type;
      statements_.push_back(fmt::format("ALTER TABLE {} ALTER COLUMN {} {} {}NULL", table_, name,
                                        is_national ? national : type, facts[0] == "0" ? "NOT " : ""));
    } else {
      statements_.push_back(fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE {}", table_, name, type));
    }
  }

  /// MODIFY replaces all of a column's definition, so the rest of it is repeated.
  void widen_on_mysql(Field column, const Field& field) {
    const std::string created = ask("SHOW CREATE TABLE " + table_, {}).at(0).at(1).value_or("");
    const std::string start = fmt::format("\n  `{}` ", column.name);
    const std::size_t found = created.find(start);
    if (found == std::string::npos) return;
    std::string_view line = std::string_view(created).substr(found + start.size());
    line = line.substr(0, line.find('\n'));
    if (line.ends_with(',')) line.remove_suffix(1);
    const std::string_view type = line.substr(0, line.find(' '));
    if (type.starts_with("varchar(") || type.starts_with("char(")) {
      const std::string_view size = type.substr(type.find('(') + 1);
      column.length = meta::parse_integer<int>(size.substr(0, size.size() - 1)).value_or(-1);
    }
    if (!needs_widening(column, field)) return;
    // A column that is exact stays so, and one that may be in an index stays fit for it.
    const Digits digits(field);
    std::string wider = digits.scale > 0 ? fmt::format("DECIMAL({}, {})", digits.length, digits.scale)
                                         : column_type(field, connection_);
    if (field.type == Type::string)
      wider = field.length < 1 << 12 ? fmt::format("VARCHAR({})", field.length) : "LONGTEXT";
    statements_.push_back(
        fmt::format("ALTER TABLE {} MODIFY {} {}{}", table_, sql_.name(field.name), wider, line.substr(type.size())));
  }

  std::set<std::string> indexed_columns() {
    std::vector<TextRow> rows;
    switch (sql_.family()) {
      case SqlFamily::postgresql:
        rows =
            ask("SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey) "
                "WHERE indrelid = to_regclass(?)",
                {table_});
        break;
      case SqlFamily::mysql:
        rows = ask("SHOW INDEX FROM " + table_, {});
        for (TextRow& row : rows) row.at(0) = row.at(4);
        break;
      case SqlFamily::sqlite:
        rows =
            ask("SELECT part.name FROM pragma_index_list(?) list, pragma_index_info(list.name) part "
                "UNION SELECT name FROM pragma_table_info(?) WHERE pk > 0",
                {need_.table, need_.table});
        break;
      case SqlFamily::sql_server:
        rows = ask("SELECT COL_NAME(object_id, column_id) FROM sys.index_columns WHERE object_id = OBJECT_ID(?)",
                   {table_});
        break;
      case SqlFamily::oracle:
        rows =
            ask("SELECT column_name FROM all_ind_columns WHERE UPPER(table_name) = UPPER(?) "
                "AND UPPER(table_owner) = UPPER(NVL(?, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')))",
                {need_.table, schema()});
        break;
      default: break;
    }
    std::set<std::string> columns;
    for (const TextRow& row : rows) columns.insert(meta::name_key(row.at(0).value_or("")));
    return columns;
  }

  void add_indexes(std::set<std::string>& indexed) {
    constexpr std::size_t most_columns = 16;
    std::map<std::string, int> named;
    for (const TableNeed::Index& index : need_.indexes) {
      std::set<std::string> own;
      std::vector<std::string> parts;
      for (const std::string& column : index.columns) {
        if (parts.size() == most_columns || !own.insert(meta::name_key(column)).second) continue;
        const auto field = need_.columns.find(column);
        // MySQL indexes only the start of a long text. This many characters fit the smallest type.
        const bool is_long = sql_.family() == SqlFamily::mysql && field &&
                             column_type(need_.columns[*field], connection_).ends_with("TEXT");
        parts.push_back(sql_.name(column) + (is_long ? "(60)" : ""));
      }
      if (std::ranges::includes(indexed, own)) continue;
      indexed.merge(own);
      const int number = ++named[index.purpose];
      const std::string name =
          fmt::format("idx_{}_{}{}", need_.table, index.purpose, number > 1 ? std::to_string(number) : "");
      statements_.push_back(fmt::format("CREATE {}INDEX {} ON {}({})", index.is_unique ? "UNIQUE " : "",
                                        sql_.name(name), table_, comma_list(parts)));
    }
  }

  bool has_sequence() {
    const std::string name = database_.table(need_.schema, need_.sequence);
    if (sql_.family() == SqlFamily::postgresql) return ask("SELECT to_regclass(?)", {name}).at(0).at(0).has_value();
    if (sql_.family() == SqlFamily::sql_server) return ask("SELECT OBJECT_ID(?)", {name}).at(0).at(0).has_value();
    return !ask("SELECT 1 FROM all_sequences WHERE UPPER(sequence_name) = UPPER(?) "
                "AND UPPER(sequence_owner) = UPPER(NVL(?, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')))",
                {need_.sequence, schema()})
                .empty();
  }

  std::string_view schema() const { return need_.schema.empty() ? sql_.preferred_schema() : need_.schema; }

  const TableNeed& need_;
  Database& database_;
  const Connection& connection_;
  const SqlSpelling& sql_;
  std::string table_;
  std::vector<std::string> statements_;
};

}  // namespace

void TableNeed::add(std::string column, Field field) {
  if (const auto known = columns.find(column)) {
    Field& present = columns[*known];
    if (present.type == Type::string && present.length > 0) present.length = std::max(present.length, field.length);
    return;
  }
  field.name = std::move(column);
  columns.add(std::move(field));
}

void TableNeed::merge(const TableNeed& other) {
  for (const Field& field : other.columns) add(field.name, field);
  indexes.insert(indexes.end(), other.indexes.begin(), other.indexes.end());
  if (!technical_key.empty()) return;
  technical_key = other.technical_key;
  generates_key = other.generates_key;
  sequence = other.sequence;
}

std::string create_table_sql(const Connection& connection, std::string_view table, const TableNeed& need) {
  std::string columns;
  for (const Field& field : need.columns) {
    columns += fmt::format("{} {}\n", columns.empty() ? ' ' : ',', column_definition(field, need, connection));
  }
  return fmt::format("CREATE TABLE {}\n(\n{})\n", table, columns);
}

std::vector<std::string> statements_to_meet(TableNeed need, Database& database) {
  if (!has_sequences(database.sql().family())) need.sequence.clear();
  return Fitting(need, database).statements();
}

}  // namespace samovar::engine
