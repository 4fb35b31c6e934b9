#include "engine/runtime/step_copy.h"

#include <algorithm>
#include <array>
#include <new>

#include "engine/runtime/location.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// Rows merge by position, so two layouts must agree in their types.
std::optional<std::string> difference(const Layout& one, const Layout& other, bool compare_names) {
  if (one.size() != other.size()) return fmt::format("{} fields against {}", one.size(), other.size());
  for (std::size_t index = 0; index < one.size(); ++index) {
    if (one[index].type == other[index].type &&
        (!compare_names || meta::name_key(one[index].name) == meta::name_key(other[index].name))) {
      continue;
    }
    return fmt::format("field {} is the {} '{}' against the {} '{}'", index + 1, name_of(one[index].type),
                       one[index].name, name_of(other[index].type), other[index].name);
  }
  return std::nullopt;
}

using ErrorText = std::pair<std::string ErrorHandling::*, std::string RowError::*>;
constexpr auto error_texts = std::to_array<ErrorText>({{&ErrorHandling::description_field, &RowError::message},
                                                       {&ErrorHandling::fields_field, &RowError::field},
                                                       {&ErrorHandling::codes_field, &RowError::code}});

void add_error_fields(Layout& layout, const ErrorHandling& handling, const ValueOptions& options) {
  if (!handling.count_field.empty()) layout.add(options.new_field(handling.count_field, Type::integer, 3, 0));
  for (const auto& [name, text] : error_texts) {
    if (!(handling.*name).empty()) layout.add({handling.*name, Type::string});
  }
}

void add_error_columns(Batch& rows, const ErrorHandling& handling, std::span<const RowError> errors) {
  if (!handling.count_field.empty()) {
    Column counts(Type::integer);
    for (const RowError& error : errors) counts.push(error.count);
    rows.add(std::move(counts));
  }
  for (const auto& [name, text] : error_texts) {
    if ((handling.*name).empty()) continue;
    Column texts(Type::string);
    for (const RowError& error : errors)
      (error.*text).empty() ? texts.push_null() : texts.push(texts.keep(error.*text));
    rows.add(std::move(texts));
  }
}

std::optional<std::string> limit_passed(const ErrorHandling& handling, std::int64_t rejected, std::int64_t read) {
  if (handling.max_errors > 0 && rejected > handling.max_errors) return std::to_string(handling.max_errors);
  if (handling.max_percent > 0 && read >= handling.min_rows_for_percent &&
      100 * rejected > handling.max_percent * read) {
    return fmt::format("{}%", handling.max_percent);
  }
  return std::nullopt;
}

}  // namespace

StepCopy::StepCopy(RunState& run, const PlannedStep& planned, int copy)
    : run_(run), planned_(planned), copy_(copy), log_(run.call.log.about(fmt::format("{}.{}", name(), copy))) {}

void StepCopy::construct() {
  choose_main_layout();
  output_ = input();
  step_ = planned_.make(*this);
  for (const std::size_t hop : planned_.hops_out) run_.hop_layouts[hop] = &output_;
  if (!planned_.error_handling) return;
  rejected_layout_ = rejects_own_rows_ ? output_ : input();
  add_error_fields(rejected_layout_, *planned_.error_handling, value_options());
  run_.hop_layouts[planned_.error_handling->hop] = &rejected_layout_;
}

/// A hop that does not fit fails the run only when a row comes down it: error hops often meet, and stay empty.
void StepCopy::choose_main_layout() {
  std::vector<std::size_t> hops = planned_.hops_in;
  std::erase_if(hops, [&](std::size_t hop) { return run_.plan.hops[hop].is_info; });
  std::ranges::stable_partition(hops, [&](std::size_t hop) { return !run_.plan.hops[hop].carries_errors; });
  if (hops.empty()) return;
  main_hop_ = hops.front();
  for (const std::size_t hop : std::span(hops).subspan(1)) {
    if (const auto found = difference(input(), *run_.hop_layouts[hop], run_.call.safe_mode)) {
      misfits_[hop] =
          fmt::format("the rows of '{}' and '{}' cannot be merged: {}", source_of(*main_hop_), source_of(hop), *found);
    }
  }
}

void StepCopy::only_passes_rows_on() {
  if (planned_.hops_out.empty()) misfits_.clear();
}

void StepCopy::connect_input(Pipe& pipe) {
  inputs_[run_.plan.hops[pipe.hop].is_info ? static_cast<int>(pipe.hop) : Input{}.hop].push_back(&pipe);
}

void StepCopy::connect_output(std::size_t hop, const Outlet::Hand& hand) {
  outlets_[static_cast<int>(hop)].add(hand);
  if (!run_.plan.hops[hop].carries_errors) outlets_[Target{}.hop].add(hand);
}

void StepCopy::send(const Batch& batch, Target target) {
  std::size_t times = 1;
  if (planned_.distributes || target.hop != Target{}.hop) {
    outlets_[target.hop].deal(run_.exchange, batch);
  } else {
    times = std::max(times, outlets_[target.hop].copy(run_.exchange, batch));
  }
  counters_.written += static_cast<std::int64_t>(batch.rows * times);
}

void StepCopy::send_rejected(Batch rows, std::span<const RowError> errors, std::int64_t rows_before) {
  const ErrorHandling& handling = *planned_.error_handling;
  add_error_columns(rows, handling, errors);
  outlets_[static_cast<int>(handling.hop)].deal(run_.exchange, rows);
  for (const RowError& error : errors) {
    const std::int64_t read = rows_before + static_cast<std::int64_t>(error.row) + 1;
    if (const auto limit = limit_passed(handling, ++counters_.rejected, read)) {
      throw UserError("{} of {} rows were rejected, and the limit is {}. The last: {}", counters_.rejected.load(), read,
                      *limit, describe(error, rows_before));
    }
  }
}

std::string StepCopy::describe(const RowError& error, std::int64_t rows_before) const {
  // A step that makes its rows knows better where they are from, and says so in the message.
  std::string place = rejects_own_rows_ ? "" : fmt::format("row {}", rows_before + error.row + 1);
  if (!error.field.empty()) place += fmt::format("{}field '{}'", place.empty() ? "" : ", ", error.field);
  return place.empty() ? error.message : fmt::format("{}: {}", place, error.message);
}

void StepCopy::fail(const std::exception& error) {
  ++counters_.errors;
  run_.give_up();
  if (dynamic_cast<const UserError*>(&error) != nullptr) {
    log_.error("{}", error.what());
  } else if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    log_.error("out of memory");
  } else {
    log_.error("unexpected failure: {}", error.what());
  }
}

void StepCopy::mark_finished() {
  finished_ = true;
  const Counters total = progress().counters;
  const bool busy = total.input + total.output + total.read + total.written + total.updated + total.errors > 0;
  log_.write(busy ? LogLevel::basic : LogLevel::detailed,
             fmt::format("Finished processing (I={}, O={}, R={}, W={}, U={}, E={})", total.input, total.output,
                         total.read, total.written, total.updated, total.errors + total.rejected));
}

StepProgress StepCopy::progress() const {
  const auto& [input, output, read, written, updated, rejected, errors] = counters_;
  return {
      run_.call.name, std::string(name()), copy_, {input, output, read, written, updated, rejected, errors}, finished_};
}

const Layout& StepCopy::input(Input input) const {
  static const Layout none;
  if (input.hop != Input{}.hop) return *run_.hop_layouts[input.hop];
  return main_hop_ ? *run_.hop_layouts[*main_hop_] : none;
}

Input StepCopy::info(std::string_view step) const {
  for (const std::size_t hop : planned_.hops_in) {
    if (meta::name_key(source_of(hop)) == meta::name_key(step)) return {static_cast<int>(hop)};
  }
  if (step.empty()) throw UserError("no step is chosen to read from");
  throw UserError("no enabled hop comes from the step '{}'", step);
}

std::optional<Target> StepCopy::target(std::string_view step) const {
  const auto is_named = [key = meta::name_key(step)](const meta::Node& node) {
    return meta::name_key(node.name) == key;
  };
  if (step.empty() || std::ranges::none_of(run_.call.document.nodes(), is_named)) return std::nullopt;
  for (const std::size_t hop : planned_.hops_out) {
    if (is_named(*run_.plan.steps[run_.plan.hops[hop].to].node)) return Target{static_cast<int>(hop)};
  }
  throw UserError("no enabled hop goes to the step '{}'", step);
}

std::string StepCopy::expand(std::string_view text) const {
  if (text.find_first_of("$%") == std::string_view::npos) return std::string(text);
  std::string expanded;
  if (text.find("Internal.Step.") == std::string_view::npos) {
    expanded = variables().expand(text);
  } else {
    Variables own(variables());
    own.set("Internal.Step.Name", name());
    own.set("Internal.Step.CopyNr", std::to_string(copy_));
    own.set("Internal.Step.Unique.Number", std::to_string(copy_));
    own.set("Internal.Step.Unique.Count", std::to_string(copies()));
    expanded = own.expand(text);
  }
  const bool unset = expanded.find("${") != std::string::npos || expanded.find("%%") != std::string::npos;
  if (unset && run_.only_checking) throw Unjudged{};
  return expanded;
}

void StepCopy::add_result_file(const Location& file) {
  const std::lock_guard lock(run_.mutex);
  if (run_.result_files.insert(file.url()).second) run_.result.files.push_back(file.url());
}

void StepCopy::stop_run(Stop how) {
  if (how == Stop::at_once) {
    run_.exchange.stop();
  } else {
    run_.sources_stopped = true;
    run_.exchange.end_sleeps();
  }
}

std::shared_ptr<void> StepCopy::find_shared(const std::string& key,
                                            const std::function<std::shared_ptr<void>()>& make) {
  const std::lock_guard lock(run_.mutex);
  std::shared_ptr<void>& state = run_.shared[key];
  if (!state) state = make();
  return state;
}

}  // namespace samovar::engine
