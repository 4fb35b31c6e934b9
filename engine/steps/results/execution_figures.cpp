#include "engine/steps/results/execution_figures.h"

#include <random>

#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

/// A field of the row that tells how a run went.
struct Figure {
  meta::About about;
  Type type;
  int length;
  void (*push)(const Execution&, Column&);
};

template <std::int64_t Result::*Number>
void push_number(const Execution& run, Column& column) {
  column.push(run.result.*Number);
}

template <std::int64_t ResultLines::*Lines>
void push_lines(const Execution& run, Column& column) {
  column.push(run.result.lines.*Lines);
}

void push_random_id(const Execution& /*run*/, Column& column) {
  std::random_device random;
  push_text(fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:04x}{:08x}", random(), random() >> 16, random() >> 20,
                        random() >> 20, random() >> 16, random()),
            column);
}

constexpr meta::Role added = meta::Role::new_field;
constexpr auto figures = std::to_array<Figure>({
    {{"execution_time_field", "Field for the milliseconds taken", added},
     Type::integer,
     15,
     [](const Execution& run, Column& column) { column.push(run.milliseconds); }},
    {{"execution_result_field", "Field for success", added},
     Type::boolean,
     -1,
     [](const Execution& run, Column& column) { column.push(static_cast<std::uint8_t>(run.result.success)); }},
    {{"execution_errors_field", "Field for errors", added}, Type::integer, 9, push_number<&Result::errors>},
    {{"execution_lines_read_field", "Field for lines read", added}, Type::integer, 9, push_lines<&ResultLines::read>},
    {{"execution_lines_written_field", "Field for lines written", added},
     Type::integer,
     9,
     push_lines<&ResultLines::written>},
    {{"execution_lines_input_field", "Field for lines input", added},
     Type::integer,
     9,
     push_lines<&ResultLines::input>},
    {{"execution_lines_output_field", "Field for lines output", added},
     Type::integer,
     9,
     push_lines<&ResultLines::output>},
    {{"execution_lines_rejected_field", "Field for lines rejected", added},
     Type::integer,
     9,
     push_lines<&ResultLines::rejected>},
    {{"execution_lines_updated_field", "Field for lines updated", added},
     Type::integer,
     9,
     push_lines<&ResultLines::updated>},
    {{"execution_lines_deleted_field", "Field for lines deleted", added},
     Type::integer,
     9,
     push_lines<&ResultLines::deleted>},
    {{"execution_files_retrieved_field", "Field for files retrieved", added},
     Type::integer,
     9,
     push_number<&Result::files_retrieved>},
    {{"execution_exit_status_field", "Field for the exit status", added},
     Type::integer,
     3,
     push_number<&Result::exit_status>},
    {{"execution_log_text_field", "Field for the end of the log", added},
     Type::string,
     -1,
     [](const Execution& run, Column& column) { push_text(run.log, column); }},
    {{"execution_log_channelid_field", "Field for an id of the run", added}, Type::string, 50, push_random_id},
});
static_assert(figures.size() == ExecutionFigures::count);

}  // namespace

void ExecutionFigures::declare(meta::Form& form) {
  for (std::size_t at = 0; at < count; ++at) form.text(names_[at], figures[at].about);
}

void ExecutionFigures::add_fields(Layout& layout) const {
  for (std::size_t at = 0; at < count; ++at) {
    const Figure& figure = figures[at];
    if (!names_[at].empty()) layout.add({names_[at], figure.type, figure.length, is_numeric(figure.type) ? 0 : -1});
  }
}

Batch ExecutionFigures::row_for(const Execution& run) const {
  Batch row{1};
  for (std::size_t at = 0; at < count; ++at) {
    if (names_[at].empty()) continue;
    Column column(figures[at].type);
    figures[at].push(run, column);
    row.add(std::move(column));
  }
  return row;
}

}  // namespace samovar::engine
