#include <array>

#include "engine/database/database_step.h"
#include "engine/database/ddl.h"
#include "engine/database/script.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

/// In the order in which they are listed.
enum class Object { catalog, schema, table, view, procedure, synonym };
constexpr std::array object_names = {"CATALOG", "SCHEMA", "TABLE", "VIEW", "PROCEDURE", "SYNONYM"};

struct Settings {
  std::string connection;
  std::string schema;
  bool has_schema_field = false;
  std::string schema_field;
  std::string older_schema_field;
  std::array<bool, object_names.size()> includes{};
  bool adds_schema = false;
  std::string name_field;
  std::string type_field;
  std::string system_field;
  std::string sql_field;

  void declare(meta::Form& form) {
    form.text(connection, {"connection", "Connection", meta::Role::connection});
    form.text(schema, {"schemaname", "Schema"});
    form.flag(has_schema_field, {"dynamicSchema", "A field names the schema"});
    form.text(schema_field, {"schemaNameField", "Field with the schema's name", meta::Role::field});
    form.text(older_schema_field, {"schenameNameField", "The same, in older files", meta::Role::field});
    form.flag(includes[0], {"includeCatalog", "List catalogs"});
    form.flag(includes[1], {"includeSchema", "List schemas"});
    form.flag(includes[2], {"includeTable", "List tables"});
    form.flag(includes[3], {"includeView", "List views"});
    form.flag(includes[4], {"includeProcedure", "List procedures"});
    form.flag(includes[5], {"includeSynonym", "List synonyms"});
    form.flag(adds_schema, {"addSchemaInOutput", "Put the schema before each name"});
    form.text(name_field, {"tablenamefieldname", "Field for the name", meta::Role::new_field});
    form.text(type_field, {"objecttypefieldname", "Field for the kind of object", meta::Role::new_field});
    form.text(system_field, {"issystemobjectfieldname", "Field for whether it is the system's", meta::Role::new_field});
    form.text(sql_field, {"sqlcreationfieldname", "Field for the SQL that creates a table", meta::Role::new_field});
  }
};

/// For each kind of object a query of its schema `s` and its name `n`, or none.
struct Queries {
  std::array<std::string_view, object_names.size()> objects;
  std::string_view usual_schemas;  ///< A condition on `s`, for when no schema is given.
  std::string_view primary_key =   ///< Takes a schema and a table.
      "SELECT k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k "
      "ON k.CONSTRAINT_NAME = c.CONSTRAINT_NAME AND k.TABLE_SCHEMA = c.TABLE_SCHEMA AND k.TABLE_NAME = c.TABLE_NAME "
      "WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' AND c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ? ORDER BY k.ORDINAL_POSITION";
};

Queries queries_for(SqlFamily family) {
  constexpr std::string_view schemas = "SELECT SCHEMA_NAME s, SCHEMA_NAME n FROM INFORMATION_SCHEMA.SCHEMATA";
  constexpr std::string_view tables =
      "SELECT TABLE_SCHEMA s, TABLE_NAME n FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_TYPE = 'BASE TABLE'";
  constexpr std::string_view views = "SELECT TABLE_SCHEMA s, TABLE_NAME n FROM INFORMATION_SCHEMA.VIEWS";
  constexpr std::string_view routines = "SELECT ROUTINE_SCHEMA s, ROUTINE_NAME n FROM INFORMATION_SCHEMA.ROUTINES";
  switch (family) {
    case SqlFamily::mysql: return {{schemas, "", tables, views, routines}, "s = COALESCE(DATABASE(), s)"};
    case SqlFamily::postgresql:
    case SqlFamily::redshift:
      return {{"SELECT 1 s, current_database() n", schemas, tables, views, routines},
              "s NOT IN ('pg_catalog', 'information_schema')"};
    case SqlFamily::sql_server:
      return {{"SELECT 1 s, name n FROM sys.databases", schemas, tables, views, routines,
               "SELECT SCHEMA_NAME(schema_id) s, name n FROM sys.synonyms"},
              "1 = 1"};
    case SqlFamily::oracle:
      return {{"", "SELECT username s, username n FROM all_users", "SELECT owner s, table_name n FROM all_tables",
               "SELECT owner s, view_name n FROM all_views",
               "SELECT owner s, object_name || NVL2(procedure_name, '.' || procedure_name, NULL) n FROM all_procedures "
               "WHERE object_type IN ('PROCEDURE', 'FUNCTION') OR procedure_name IS NOT NULL",
               "SELECT owner s, synonym_name n FROM all_synonyms"},
              "s = USER",
              "SELECT column_name FROM all_constraints c JOIN all_cons_columns k ON k.owner = c.owner AND "
              "k.constraint_name = c.constraint_name WHERE constraint_type = 'P' AND c.owner = ? AND c.table_name = ? "
              "ORDER BY position"};
    case SqlFamily::sqlite:
      return {
          {"", "", "SELECT '' s, name n FROM sqlite_master WHERE type = 'table' AND substr(name, 1, 7) <> 'sqlite_'",
           "SELECT '' s, name n FROM sqlite_master WHERE type = 'view'"},
          "1 = 1",
          "SELECT name FROM (SELECT ? s, ? t) o, pragma_table_info(o.t) WHERE pk > 0 ORDER BY pk"};
    default: return {{"", schemas, tables, views, routines}, "UPPER(s) NOT IN ('PG_CATALOG', 'INFORMATION_SCHEMA')"};
  }
}

class GetTableNames final : public DatabaseStep {
 public:
  GetTableNames(const Settings& settings, StepContext& step)
      : DatabaseStep(settings.connection, step), settings_(settings) {
    if (settings.name_field.empty()) throw CannotStart("no field for the name is given");
    if (settings.includes == Settings().includes) throw CannotStart("no kind of object is chosen");
    if (settings.has_schema_field) {
      schema_field_ = step.input().require(settings.older_schema_field.empty() ? settings.schema_field
                                                                               : settings.older_schema_field);
    } else {
      step.output() = {};
    }
    first_field_ = step.output().size();
    const auto add = [&](const std::string& name, Type type, int length) {
      if (!name.empty()) step.output().add({step.expand(name), type, length});
    };
    add(settings.name_field, Type::string, 500);
    add(settings.type_field, Type::string, 500);
    add(settings.system_field, Type::boolean, -1);
    add(settings.sql_field, Type::string, 500);
  }

  void run(Streams& streams) override {
    if (!settings_.has_schema_field) return list(context().expand(settings_.schema), Batch{1}, 0, streams);
    const Converter to_text = Converter::to_text(context().input()[schema_field_], context().value_options());
    while (const auto batch = streams.read()) {
      const ColumnPtr schemas = to_text(batch->columns[schema_field_]);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        list(schemas->values<std::string_view>()[row], *batch, row, streams);
      }
    }
  }

 private:
  SqlFamily family() const { return database().sql().family(); }

  std::vector<TextRow> find(Object kind, std::string_view schema) const {
    const Queries queries = queries_for(family());
    const std::string_view all = queries.objects.at(static_cast<std::size_t>(kind));
    if (kind == Object::schema && !schema.empty()) return std::vector<TextRow>(1, TextRow(2, std::string(schema)));
    if (all.empty()) return {};
    const bool is_in_schema = kind != Object::catalog && kind != Object::schema;
    const bool is_chosen = is_in_schema && !schema.empty() && family() != SqlFamily::sqlite;
    const std::string_view condition = is_chosen ? "s = ?" : is_in_schema ? queries.usual_schemas : "1 = 1";
    const std::vector<SqlValue> values(is_chosen ? 1 : 0, {Type::none, schema});
    return database().ask(
        cut_at_marks(fmt::format("SELECT s, n FROM ({}) o WHERE {} ORDER BY s, n", all, condition), family()), values);
  }

  std::string creation_of(const std::string& schema, const std::string& table, const std::string& shown) const {
    const SqlSpelling& sql = database().sql();
    // The catalog has each name just as it is, and only quotes keep it so.
    const std::string exact = (schema.empty() ? "" : sql.quoted(schema) + ".") + sql.quoted(table);
    TableNeed need;
    need.columns = Layout(database().describe_columns(exact, std::vector<std::string>(1, "*")));
    std::string statement = create_table_sql(database().connection(), shown, need);
    const std::array<SqlValue, 2> names = {{{Type::none, schema}, {Type::none, table}}};
    std::vector<std::string> key;
    for (const TextRow& column : database().ask(cut_at_marks(queries_for(family()).primary_key, family()), names)) {
      key.push_back(sql.name(column.at(0).value_or("")));
    }
    if (!key.empty()) statement.insert(statement.rfind(')'), fmt::format(", PRIMARY KEY ({})\n", comma_list(key)));
    return statement + "\n;";
  }

  void list(std::string_view schema, const Batch& source, std::size_t row, Streams& streams) const {
    for (std::size_t index = 0; index < object_names.size(); ++index) {
      if (!settings_.includes.at(index)) continue;
      const auto kind = static_cast<Object>(index);
      for (const TextRow& object : find(kind, schema)) {
        const std::string owner = object.at(0).value_or("");
        const std::string name = object.at(1).value_or("");
        const bool is_relation = kind == Object::table || kind == Object::view || kind == Object::synonym;
        const std::string shown = is_relation && settings_.adds_schema ? database().sql().table(owner, name)
                                  : kind == Object::table              ? database().sql().name(name)
                                                                       : name;
        const bool has_sql = kind == Object::table && !settings_.sql_field.empty();
        const std::string creation = has_sql ? creation_of(owner, name, shown) : "";
        // All that Kettle calls the system's.
        const bool is_system = family() == SqlFamily::mysql && (shown.starts_with("sys") || shown == "dtproperties");

        BatchBuilder& out = streams.row();
        out.copy(source, row);
        std::size_t field = first_field_;
        push_text(shown, out[field++]);
        if (!settings_.type_field.empty()) push_text(object_names.at(index), out[field++]);
        if (!settings_.system_field.empty()) out[field++].push(static_cast<std::uint8_t>(is_system));
        if (!settings_.sql_field.empty()) push_text(creation, out[field]);
        streams.end_row();
      }
    }
  }

  const Settings& settings_;
  std::size_t schema_field_ = 0;
  std::size_t first_field_ = 0;
};

const StepRegistration<GetTableNames, Settings> registration({
    .id = "GetTableNames",
    .label = "Get table names",
    .category = "Databases",
    .summary = "Lists a database's catalogs, schemas, tables, views, procedures and synonyms.",
});

}  // namespace
}  // namespace samovar::engine
