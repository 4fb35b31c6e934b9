#include "engine/catalogs/kettle_documents.h"

#include <fmt/format.h>

#include "engine/catalogs/kettle_attributes.h"
#include "engine/catalogs/shared_copies.h"
#include "engine/runtime/registry.h"
#include "engine/runtime/unplaced_settings.h"
#include "meta/error.h"
#include "meta/references.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Kind;
using meta::Role;
using meta::Setting;
using Object = KettleObjects::Object;
using Tag = KettleRow::Tag;

constexpr std::string_view unclaimed_group = "Kettle repository";

/// What Kettle's types have in common. The ids among these would mean nothing elsewhere.
std::vector<Setting> settings_of_unknown_type(const Attributes& attributes) {
  std::vector<Setting> settings{{.about = {"connection", "", Role::connection}}};
  if (attributes.positions("specification_method").empty()) return settings;
  const bool calls_job = !attributes.positions("job_object_id").empty();
  settings.insert(settings.end(), {{.about = {"specification_method", "", Role::callee_method}},
                                   {.about = {"filename", "", Role::callee_file}},
                                   {.about = {calls_job ? "job_name" : "trans_name", "", Role::callee_name}},
                                   {.about = {"directory_path", "", Role::callee_directory}},
                                   {.about = {calls_job ? "job_object_id" : "trans_object_id", "", Role::callee_id}}});
  return settings;
}

class Assembler {
 public:
  Assembler(const Object& object, const KettleObjects& objects, KettleTables& tables)
      : object_(object), objects_(objects), tables_(tables), kind_(object.path.kind()) {
    root_.name = meta::root_tag_of(kind_);
  }

  AssembledDocument assemble() && {
    const KettleRow* header = tables_.find(table_of(kind_), object_.id);
    if (header == nullptr || header->text("NAME") != object_.stored_name) {
      throw UserError("it has been renamed or deleted since the repository was opened");
    }
    Attributes attributes(own(kind_ == Kind::job ? "R_JOB_ATTRIBUTE" : "R_TRANS_ATTRIBUTE"));
    kind_ == Kind::job ? write_job(*header, attributes) : write_transformation(*header, attributes);
    keep_rest(attributes, unclaimed_group, root_, fmt::format("the {}", meta::name_of(kind_)));
    add_shared_copies(root_, kind_, objects_);
    return {std::move(root_), std::move(remarks_)};
  }

 private:
  KettleTables::Rows own(std::string_view table) {
    return tables_.where(table, id_column(table_of(kind_)), object_.id);
  }

  /// The attributes of each step or entry.
  std::map<KettleId, std::vector<KettleRow>> attributes_by(std::string_view table, std::string_view column) {
    std::map<KettleId, std::vector<KettleRow>> groups;
    for (const KettleRow& row : own(table)) groups[row.id(column)].push_back(row);
    return groups;
  }

  std::string type_of(const KettleRow& node, std::string_view table) {
    const KettleRow* type = tables_.find(table, node.id(id_column(table)));
    if (type == nullptr) throw UserError("'{}' was saved without its type", node.text("NAME"));
    return std::string(type->text("CODE"));
  }

  std::string connection_name(KettleId id) {
    if (const Object* connection = objects_.find(Kind::connection, id)) return connection->name;
    if (id > 0) remarks_.push_back(fmt::format("the connection with id {} is gone", id));
    return "";
  }

  void write_transformation(const KettleRow& header, Attributes& attributes) {
    Markup& info = root_.add("info");
    write_heading(header, "trans_version", "TRANS_VERSION", info);
    info.add("trans_type", attributes.text("TRANSFORMATION_TYPE"));
    if (header.id("TRANS_STATUS") >= 0) info.add("trans_status", header.number("TRANS_STATUS"));
    info.add("directory", object_.path.parent().text());
    write_parameters(attributes, info);
    write_main_log_table(header, attributes, "TRANS", info.add("log/trans-log-table"));
    write_log_table(attributes, "PERFORMANCE", info.add("log/perf-log-table"));
    write_log_table(attributes, "CHANNEL", info.add("log/channel-log-table"));
    write_log_table(attributes, "STEP", info.add("log/step-log-table"));
    write_log_table(attributes, "METRICS", info.add("log/metrics-log-table"));
    // The log tables' own attributes say these again.
    attributes.take("ID_STEP_REJECTED|STEP_PERFORMANCE_LOG_TABLE");
    info.add("maxdate/connection", connection_name(header.id("ID_DATABASE_MAXDATE")));
    header.write(info, {{"maxdate/table", "TABLE_NAME_MAXDATE"},
                        {"maxdate/field", "FIELD_NAME_MAXDATE"},
                        {"maxdate/offset", "OFFSET_MAXDATE", Tag::number},
                        {"maxdate/maxdiff", "DIFF_MAXDATE", Tag::number},
                        {"size_rowset", "SIZE_ROWSET", Tag::number}});
    for (const std::string_view tag : {"sleep_time_empty", "sleep_time_full", "unique_connections", "feedback_shown",
                                       "feedback_size", "using_thread_priorities", "capture_step_performance",
                                       "step_performance_capturing_delay", "step_performance_capturing_size_limit"}) {
      info.add(tag, attributes.text(tag));
    }
    info.add("shared_objects_file", attributes.text("SHARED_FILE"));
    for (const KettleRow& row : own("R_DEPENDENCY")) {
      Markup& dependency = info.add("dependencies/dependency");
      dependency.add("connection", connection_name(row.id("ID_DATABASE")));
      row.write(dependency, {{"table", "TABLE_NAME"}, {"field", "FIELD_NAME"}});
    }
    write_authors(header, info);
    write_notes("R_TRANS_NOTE");
    write_steps();
  }

  void write_job(const KettleRow& header, Attributes& attributes) {
    write_heading(header, "job_version", "JOB_VERSION", root_);
    if (header.id("JOB_STATUS") >= 0) root_.add("job_status", header.number("JOB_STATUS"));
    root_.add("directory", object_.path.parent().text());
    write_authors(header, root_);
    write_parameters(attributes, root_);
    write_main_log_table(header, attributes, "JOB", root_.add("job-log-table"));
    write_log_table(attributes, "JOB_ENTRY", root_.add("jobentry-log-table"));
    write_log_table(attributes, "CHANNEL", root_.add("channel-log-table"));
    header.write(root_, {{"pass_batchid", "PASS_BATCH_ID", Tag::flag}, {"shared_objects_file", "SHARED_FILE"}});
    write_entries();
    write_notes("R_JOB_NOTE");
  }

  void write_heading(const KettleRow& header, std::string_view version_tag, std::string_view version,
                     Markup& info) const {
    info.add("name", object_.name);
    header.write(
        info,
        {{"description", "DESCRIPTION"}, {"extended_description", "EXTENDED_DESCRIPTION"}, {version_tag, version}});
  }

  static void write_authors(const KettleRow& header, Markup& info) {
    header.write(info, {{"created_user", "CREATED_USER"},
                        {"created_date", "CREATED_DATE", Tag::date},
                        {"modified_user", "MODIFIED_USER"},
                        {"modified_date", "MODIFIED_DATE", Tag::date}});
  }

  static void write_parameters(Attributes& attributes, Markup& info) {
    Markup& parameters = info.add("parameters");
    for (const KettleId nr : attributes.positions("PARAM_KEY")) {
      Markup& parameter = parameters.add("parameter");
      parameter.add("name", attributes.text("PARAM_KEY", nr));
      parameter.add("default_value", attributes.text("PARAM_DEFAULT", nr));
      parameter.add("description", attributes.text("PARAM_DESC", nr));
    }
  }

  static void write_log_table(Attributes& attributes, std::string_view kind, Markup& table) {
    const auto copy = [&](Markup& to, std::string_view tag, std::string_view ending, bool always = true) {
      const std::string code = fmt::format("{}{}", kind, ending);
      if (always || attributes.take(code) != nullptr) to.add(tag, attributes.text(code));
    };
    copy(table, "connection", "_LOG_TABLE_CONNECTION_NAME");
    copy(table, "schema", "_LOG_TABLE_SCHEMA_NAME");
    copy(table, "table", "_LOG_TABLE_TABLE_NAME");
    copy(table, "size_limit_lines", "LOG_TABLE_SIZE_LIMIT", false);
    copy(table, "interval", "LOG_TABLE_INTERVAL", false);
    copy(table, "timeout_days", "_LOG_TABLE_TIMEOUT_IN_DAYS");
    for (int index = 0; attributes.take(fmt::format("{}_LOG_TABLE_FIELD_ID{}", kind, index)) != nullptr; ++index) {
      Markup& field = table.add("field");
      copy(field, "id", fmt::format("_LOG_TABLE_FIELD_ID{}", index));
      copy(field, "enabled", fmt::format("_LOG_TABLE_FIELD_ENABLED{}", index));
      copy(field, "name", fmt::format("_LOG_TABLE_FIELD_NAME{}", index));
      copy(field, "subject", fmt::format("_LOG_TABLE_FIELD_SUBJECT{}", index), false);
    }
  }

  /// What was last saved before Kettle 4 has its log table in the header.
  void write_main_log_table(const KettleRow& header, Attributes& attributes, std::string_view kind, Markup& table) {
    write_log_table(attributes, kind, table);
    const std::string size_limit = attributes.text("LOG_SIZE_LIMIT");
    const std::string interval = attributes.text("LOG_INTERVAL");
    if (attributes.take(fmt::format("{}_LOG_TABLE_TABLE_NAME", kind)) != nullptr) return;
    table.at("connection").text = connection_name(header.id("ID_DATABASE_LOG"));
    table.at("table").text = header.text("TABLE_NAME_LOG");
    table.at("size_limit_lines").text = size_limit;
    table.at("interval").text = interval;
  }

  void write_notes(std::string_view table) {
    std::set<KettleId> ids;
    for (const KettleRow& row : own(table)) ids.insert(row.id("ID_NOTE"));
    Markup& notes = root_.add("notepads");
    for (const KettleId id : ids) {
      const KettleRow* note = tables_.find("R_NOTE", id);
      if (note == nullptr) {
        remarks_.push_back(fmt::format("the note with id {} is gone", id));
        continue;
      }
      note->write(notes.add("notepad"), {{"note", "VALUE_STR"},
                                         {"xloc", "GUI_LOCATION_X", Tag::number},
                                         {"yloc", "GUI_LOCATION_Y", Tag::number},
                                         {"width", "GUI_LOCATION_WIDTH", Tag::number},
                                         {"heigth", "GUI_LOCATION_HEIGHT", Tag::number},
                                         {"fontname", "FONT_NAME"},
                                         {"fontsize", "FONT_SIZE", Tag::number},
                                         {"fontbold", "FONT_BOLD", Tag::flag},
                                         {"fontitalic", "FONT_ITALIC", Tag::flag},
                                         {"fontcolorred", "FONT_COLOR_RED", Tag::number},
                                         {"fontcolorgreen", "FONT_COLOR_GREEN", Tag::number},
                                         {"fontcolorblue", "FONT_COLOR_BLUE", Tag::number},
                                         {"backgroundcolorred", "FONT_BACK_GROUND_COLOR_RED", Tag::number},
                                         {"backgroundcolorgreen", "FONT_BACK_GROUND_COLOR_GREEN", Tag::number},
                                         {"backgroundcolorblue", "FONT_BACK_GROUND_COLOR_BLUE", Tag::number},
                                         {"bordercolorred", "FONT_BORDER_COLOR_RED", Tag::number},
                                         {"bordercolorgreen", "FONT_BORDER_COLOR_GREEN", Tag::number},
                                         {"bordercolorblue", "FONT_BORDER_COLOR_BLUE", Tag::number},
                                         {"drawshadow", "DRAW_SHADOW", Tag::flag}});
    }
  }

  void write_steps() {
    Markup& order = root_.add("order");
    Markup errors{"step_error_handling"};
    auto rows = attributes_by("R_STEP_ATTRIBUTE", "ID_STEP");
    std::map<KettleId, std::string_view> names;
    for (const KettleRow& row : own("R_STEP")) {
      names[row.id("ID_STEP")] = row.text("NAME");
      Attributes attributes(rows[row.id("ID_STEP")]);
      write_error_handling(attributes, errors);
      write_step(row, attributes, root_.add("step"));
    }
    root_.children.push_back(std::move(errors));
    for (const KettleRow& row : own("R_TRANS_HOP")) {
      Markup& hop = order.add("hop");
      hop.add("from", end_of_hop(names, row.id("ID_STEP_FROM")));
      hop.add("to", end_of_hop(names, row.id("ID_STEP_TO")));
      row.write(hop, {{"enabled", "ENABLED", Tag::flag}});
    }
  }

  template <typename End>
  static const End& end_of_hop(const std::map<KettleId, End>& ends, KettleId id) {
    if (!ends.contains(id)) throw UserError("a hop has lost one of its ends");
    return ends.at(id);
  }

  void write_step(const KettleRow& row, Attributes& attributes, Markup& step) {
    step.add("name", row.text("NAME"));
    step.add("type", type_of(row, "R_STEP_TYPE"));
    row.write(step, {{"description", "DESCRIPTION"}, {"distribute", "DISTRIBUTE", Tag::flag}});
    step.add("custom_distribution", attributes.text("row_distribution_code"));
    step.add("copies", row.text("COPIES_STRING").empty() ? row.number("COPIES") : row.text("COPIES_STRING"));
    const std::string method = attributes.text("PARTITIONING_METHOD");
    step.add("partitioning/method", method.empty() ? "none" : method);
    step.add("partitioning/schema_name", attributes.text("PARTITIONING_SCHEMA"));
    if (const std::string field = attributes.text("PARTITIONING_FIELDNAME"); !field.empty()) {
      step.add("partitioning/field_name", field);
    }
    const std::string cluster = attributes.text("cluster_schema");
    write_settings(attributes, step);
    step.add("cluster_schema", cluster);
    row.write(step, {{"GUI/xloc", "GUI_LOCATION_X", Tag::number},
                     {"GUI/yloc", "GUI_LOCATION_Y", Tag::number},
                     {"GUI/draw", "GUI_DRAW", Tag::flag}});
  }

  static void write_error_handling(Attributes& attributes, Markup& errors) {
    if (attributes.take("step_error_handling_source_step") == nullptr) return;
    Markup& error = errors.add("error");
    for (const std::string_view tag :
         {"source_step", "target_step", "is_enabled", "nr_valuename", "descriptions_valuename", "fields_valuename",
          "codes_valuename", "max_errors", "max_pct_errors", "min_pct_rows"}) {
      error.add(tag, attributes.text(fmt::format("step_error_handling_{}", tag)));
    }
  }

  void write_entries() {
    auto rows = attributes_by("R_JOBENTRY_ATTRIBUTE", "ID_JOBENTRY");
    std::map<KettleId, Markup> entries;
    for (const KettleRow& row : own("R_JOBENTRY")) {
      Markup& entry = entries[row.id("ID_JOBENTRY")] = Markup{"entry"};
      row.write(entry, {{"name", "NAME"}, {"description", "DESCRIPTION"}});
      entry.add("type", type_of(row, "R_JOBENTRY_TYPE"));
      Attributes attributes(rows[row.id("ID_JOBENTRY")]);
      write_settings(attributes, entry);
    }
    Markup& boxes = root_.add("entries");
    std::map<KettleId, std::pair<std::string, std::string_view>> ends;
    for (const KettleRow& row : own("R_JOBENTRY_COPY")) {
      const auto entry = entries.find(row.id("ID_JOBENTRY"));
      if (entry == entries.end()) throw UserError("a box has lost its entry");
      Markup& box = boxes.children.emplace_back(entry->second);
      row.write(box, {{"parallel", "PARALLEL", Tag::flag},
                      {"draw", "GUI_DRAW", Tag::flag},
                      {"nr", "NR", Tag::number},
                      {"xloc", "GUI_LOCATION_X", Tag::number},
                      {"yloc", "GUI_LOCATION_Y", Tag::number}});
      ends[row.id("ID_JOBENTRY_COPY")] = {box.at("name").text, row.number("NR")};
    }
    Markup& hops = root_.add("hops");
    for (const KettleRow& row : own("R_JOB_HOP")) {
      const auto& from = end_of_hop(ends, row.id("ID_JOBENTRY_COPY_FROM"));
      const auto& to = end_of_hop(ends, row.id("ID_JOBENTRY_COPY_TO"));
      Markup& hop = hops.add("hop");
      hop.add("from", from.first);
      hop.add("to", to.first);
      hop.add("from_nr", from.second);
      hop.add("to_nr", to.second);
      row.write(hop, {{"enabled", "ENABLED", Tag::flag},
                      {"evaluation", "EVALUATION", Tag::flag},
                      {"unconditional", "UNCONDITIONAL", Tag::flag}});
    }
  }

  /// `node` has its name and type.
  void write_settings(Attributes& attributes, Markup& node) {
    const std::string described = fmt::format("'{}' ({})", node.at("name").text, node.at("type").text);
    const meta::NodeType* type = Registry::instance().find(kind_, node.at("type").text);
    const std::vector<Setting> settings = type != nullptr ? type->settings() : settings_of_unknown_type(attributes);
    const Attributes::Links links{[this](KettleId id) { return connection_name(id); },
                                  [this](KettleId id, Markup& condition) { write_condition(id, condition, 0); }};
    attributes.write(settings, links, node);
    call_by_name(settings, node, described);
    keep_rest(attributes, type != nullptr ? unclaimed_group : unknown_type_group, node, described);
  }

  void keep_rest(Attributes& attributes, std::string_view group, Markup& element, std::string_view described) {
    const std::set<std::string> codes = attributes.write_rest(group, element);
    if (codes.empty()) return;
    remarks_.push_back(fmt::format("{} has attributes that Samovar does not know, which are kept and not used: {}",
                                   described, fmt::join(codes, ", ")));
  }

  void call_by_name(std::span<const Setting> settings, Markup& node, std::string_view described) {
    std::map<Role, std::string_view> tags;
    for (const Setting& setting : settings) tags[setting.about.role] = setting.about.path;
    if (!tags.contains(Role::callee_id)) return;
    const auto text = [&](Role role) -> std::string& { return node.at(tags.at(role)).text; };
    const Kind kind = tags.at(Role::callee_id).starts_with("job") ? Kind::job : Kind::transformation;
    const Object* callee = nullptr;
    if (text(Role::callee_method) == "rep_ref") {
      callee = objects_.find(kind, meta::parse_integer<KettleId>(text(Role::callee_id)).value_or(-1));
      if (callee == nullptr) {
        remarks_.push_back(fmt::format("{} calls the id {}, which is gone", described, text(Role::callee_id)));
      }
    } else if (text(Role::callee_method) == "rep_name") {
      const meta::Callee named{
          .kind = kind, .name = text(Role::callee_name), .directory = text(Role::callee_directory)};
      const std::optional<meta::Path> path = meta::resolve(named, object_.path).path;
      const Object* found = path ? objects_.find(*path) : nullptr;
      if (found != nullptr && found->name != found->stored_name) callee = found;
    }
    if (callee == nullptr) return;
    text(Role::callee_method) = "rep_name";
    text(Role::callee_id).clear();
    text(Role::callee_name) = callee->path.stem();
    text(Role::callee_directory) = callee->path.parent().text();
  }

  void write_condition(KettleId id, Markup& condition, std::size_t depth) {
    const KettleRow* row = tables_.find("R_CONDITION", id);
    if (row == nullptr || depth > meta::max_document_depth) throw UserError("a condition is gone, or holds itself");
    row->write(condition, {{"negated", "NEGATED", Tag::flag}});
    if (const std::string_view joint = meta::trimmed(row->text("OPERATOR")); !joint.empty() && joint != "-") {
      condition.add("operator", joint);
    }
    const KettleTables::Rows parts = tables_.where("R_CONDITION", "ID_CONDITION_PARENT", id);
    for (const KettleRow& part : parts) {
      write_condition(part.id("ID_CONDITION"), condition.add("conditions/condition"), depth + 1);
    }
    if (!parts.empty()) return;
    row->write(condition,
               {{"leftvalue", "LEFT_NAME"}, {"function", "CONDITION_FUNCTION"}, {"rightvalue", "RIGHT_NAME"}});
    if (row->id("ID_VALUE_RIGHT") <= 0) return;
    const KettleRow* value = tables_.find("R_VALUE", row->id("ID_VALUE_RIGHT"));
    if (value == nullptr) throw UserError("the constant of a condition is gone");
    Markup& constant = condition.add("value");
    value->write(constant, {{"name", "NAME"}, {"type", "VALUE_TYPE"}, {"text", "VALUE_STR"}});
    constant.add("length", "-1");
    constant.add("precision", "-1");
    value->write(constant, {{"isnull", "IS_NULL", Tag::flag}});
  }

  const Object& object_;
  const KettleObjects& objects_;
  KettleTables& tables_;
  Kind kind_;
  Markup root_;
  std::vector<std::string> remarks_;
};

}  // namespace

AssembledDocument assemble_document(const Object& object, const KettleObjects& objects, KettleTables& tables) {
  return Assembler(object, objects, tables).assemble();
}

}  // namespace samovar::engine
