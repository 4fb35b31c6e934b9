#include "cli/worker/resume_state.h"

#include <array>

#include "cli/client/json.h"
#include "engine/steps/files/cube_format.h"
#include "engine/text/hex.h"

namespace samovar::cli {
namespace {

constexpr std::int64_t version = 1;
constexpr std::size_t max_bytes = std::size_t{4} << 20;

std::vector<Json> changed_variables(const engine::Variables::Map& now, const engine::Variables::Map& initial) {
  std::vector<Json> changed;
  for (const auto& [name, value] : now) {
    const auto before = initial.find(name);
    if (before == initial.end() || before->second != value)
      changed.push_back(Json().set_text("name", name).set_text("value", value));
  }
  for (const auto& [name, value] : initial) {
    if (!now.contains(name)) changed.push_back(Json().set_text("name", name));
  }
  return changed;
}

/// Each number of a result, with its name.
template <typename Result>
auto numbers_of(Result& result) {
  auto& lines = result.lines;
  return std::array{std::pair{"errors", &result.errors},
                    std::pair{"exit_status", &result.exit_status},
                    std::pair{"files_retrieved", &result.files_retrieved},
                    std::pair{"input", &lines.input},
                    std::pair{"output", &lines.output},
                    std::pair{"read", &lines.read},
                    std::pair{"written", &lines.written},
                    std::pair{"updated", &lines.updated},
                    std::pair{"rejected", &lines.rejected},
                    std::pair{"deleted", &lines.deleted}};
}

}  // namespace

std::optional<std::string> write_resume_state(const std::vector<engine::ResumePoint>& points,
                                              const engine::Variables::Map& initial) {
  std::vector<Json> all;
  for (const engine::ResumePoint& point : points) {
    const engine::Result& previous = point.previous;
    std::string rows = engine::cube_header(previous.rows.layout);
    for (const engine::Batch& batch : previous.rows.batches) {
      rows += engine::cube_rows(batch);
      if (rows.size() > max_bytes) return std::nullopt;
    }
    std::vector<Json> files;
    for (const engine::ResultFile& file : previous.files) {
      Json& json = files.emplace_back()
                       .set_text("url", file.url)
                       .set_text("type", file.type)
                       .set_text("document", file.document);
      json.set_text("origin", file.origin).set_text("comment", file.comment).set_number("time", file.time);
    }
    Json& json = all.emplace_back()
                     .set_text("entry", point.entry)
                     .set_number("box", point.box)
                     .set_flag("success", previous.success);
    json.set_objects("variables", changed_variables(point.variables, initial)).set_objects("files", files);
    if (!previous.rows.batches.empty()) json.set_text("rows", engine::in_hex(rows));
    for (const auto& [name, number] : numbers_of(previous)) json.set_number(name, *number);
  }
  std::string text = Json().set_number("version", version).set_objects("points", all).dump();
  return text.size() <= max_bytes ? std::optional(std::move(text)) : std::nullopt;
}

std::vector<engine::ResumePoint> read_resume_state(std::string_view text, const engine::Variables::Map& initial) {
  const Json state = Json::parse(text);
  if (state.number("version") != version) throw UserError("the run to resume was made by a newer Samovar");
  std::vector<engine::ResumePoint> points;
  for (const Json& json : state.objects("points")) {
    engine::ResumePoint& point = points.emplace_back(json.text("entry"), static_cast<int>(json.number("box")), initial);
    for (const Json& variable : json.objects("variables")) {
      point.variables.erase(variable.text("name"));
      if (variable.has("value")) point.variables.emplace(variable.text("name"), variable.text("value"));
    }
    engine::Result& previous = point.previous;
    previous.success = json.flag("success");
    for (const auto& [name, number] : numbers_of(previous)) *number = json.number(name);
    for (const Json& file : json.objects("files")) {
      previous.files.add({file.text("url"), file.text("type"), file.text("document"), file.text("origin"),
                          file.text("comment"), file.number("time")});
    }
    if (!json.has("rows")) continue;
    engine::CubeReader reader(engine::source_of(engine::from_hex(json.text("rows"))), "the rows to resume with", {});
    previous.rows.layout = reader.layout();
    for (engine::Batch batch; (batch = reader.read(engine::Tuning().batch_rows)).rows > 0;)
      previous.rows.batches.push_back(batch);
  }
  return points;
}

}  // namespace samovar::cli
