#include "engine/database/date_range.h"

#include <algorithm>

#include "engine/database/log_writer.h"
#include "engine/database/script.h"
#include "engine/runtime/scope.h"

namespace samovar::engine {

void DateRange::adjust(std::optional<std::int64_t> last_dependency, const Scope& scope, const meta::Catalog* repository,
                       const std::stop_token& stop) {
  const meta::Element& info = scope.definition().document.info();
  const auto milliseconds = [&](std::string_view path) {
    return static_cast<std::int64_t>(std::clamp(fraction_of(info.text_at(path)), -1e12, 1e12) * 1000);
  };
  // The table and the column are SQL as the author wrote it.
  const auto latest_in = [&](const meta::Element& settings) -> std::optional<std::int64_t> {
    const std::string_view connection = settings.text_at("connection");
    const std::string table = scope.variables().expand(settings.text_at("table"));
    const std::string column = scope.variables().expand(settings.text_at("field"));
    if (connection.empty() || table.empty() || column.empty()) return std::nullopt;
    Database database(find_connection(connection, scope, repository), scope.variables(), stop);
    return date_from(database.ask(plain_statement(fmt::format("SELECT MAX({}) FROM {}", column, table))).at(0).at(0),
                     database);
  };

  if (const meta::Element* maximum = info.find("maxdate")) {
    if (const auto latest = latest_in(*maximum)) end = *latest + milliseconds("maxdate/offset");
  }
  const std::vector<const meta::Element*> dependencies = info.find_all("dependencies/dependency");
  if (!dependencies.empty()) dependency_date = last_dependency.value_or(earliest);
  for (const meta::Element* dependency : dependencies) {
    const std::optional<std::int64_t> latest = latest_in(*dependency);
    if (!latest) throw UserError("the dependency on {} gives no date", dependency->text_at("table"));
    if (*latest <= dependency_date) continue;
    // What it depends on has changed, so all must be done again.
    dependency_date = *latest;
    start = earliest;
  }
  const std::int64_t longest = milliseconds("maxdate/maxdiff");
  if (longest > 0 && start > earliest) end = std::min(end, start + longest);
}

}  // namespace samovar::engine
