#include "cli/worker/reporter.h"

#include <algorithm>

#include "engine/runtime/child_process.h"
#include "engine/runtime/result.h"
#include "engine/runtime/scope.h"

namespace samovar::cli {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t max_message_bytes = std::size_t{256} << 10;
constexpr std::size_t max_report_log_bytes = std::size_t{1} << 20;
constexpr std::size_t max_log_end_bytes = std::size_t{256} << 10;
/// As many entries and steps as the server keeps.
constexpr std::int64_t max_records = 10'000;

/// Text that every database can hold.
std::string storable(std::string_view bytes, std::size_t most_bytes) {
  std::string text = engine::output_as_text(bytes.substr(0, most_bytes));
  std::ranges::replace(text, '\0', ' ');
  return text;
}

std::string short_name(std::string_view name) { return storable(name, meta::max_path_bytes - 8); }

std::int64_t since_1970(std::chrono::system_clock::time_point time) {
  return time.time_since_epoch() / milliseconds(1);
}

void add(engine::StepProgress& total, const engine::StepProgress& more) {
  using engine::Counters;
  for (const auto counter : {&Counters::input, &Counters::output, &Counters::read, &Counters::written,
                             &Counters::updated, &Counters::rejected, &Counters::errors}) {
    total.counters.*counter += more.counters.*counter;
  }
  total.milliseconds += more.milliseconds;
  total.busy_milliseconds += more.busy_milliseconds;
}

Json as_entry(const engine::Scope& job, std::string_view entry, std::chrono::system_clock::time_point start) {
  Json json = Json().set_text("job", short_name(job.definition().location.path)).set_text("name", short_name(entry));
  return json.set_number("started", since_1970(start));
}

/// One figure for a run: of each transformation, the most rows that any one step has taken in.
class RowCount {
 public:
  void add(const engine::StepProgress& step) {
    engine::Counters& sum = steps_[{step.transformation, step.path}][step.step];
    sum.read += step.counters.read;
    sum.written += step.counters.written;
  }

  std::int64_t total() const {
    std::int64_t rows = 0;
    for (const auto& [transformation, steps] : steps_) {
      engine::Counters most;
      for (const auto& [name, sum] : steps)
        most = {.read = std::max(most.read, sum.read), .written = std::max(most.written, sum.written)};
      rows += most.read > 0 ? most.read : most.written;
    }
    return rows;
  }

 private:
  std::map<std::pair<std::string, std::string>, std::map<std::string, engine::Counters>> steps_;
};

Json as_json(std::int64_t ordinal, const engine::StepProgress& step) {
  const engine::Counters& lines = step.counters;
  Json json = Json().set_number("ordinal", ordinal).set_text("transformation", short_name(step.transformation));
  json.set_text("name", short_name(step.step)).set_number("copy", step.copy).set_flag("finished", step.finished);
  json.set_text("path", short_name(step.path)).set_number("busy_milliseconds", step.busy_milliseconds);
  json.set_number("milliseconds", step.milliseconds)
      .set_number("input", lines.input)
      .set_number("output", lines.output);
  json.set_number("read", lines.read).set_number("written", lines.written).set_number("updated", lines.updated);
  return json.set_number("rejected", lines.rejected).set_number("errors", lines.errors);
}

}  // namespace

void Reporter::start(const engine::ProgressBoard& board) {
  board_ = &board;
  thread_ = std::jthread([this](const std::stop_token& done) { report_regularly(done); });
}

void Reporter::report_regularly(const std::stop_token& done) {
  for (bool is_up_to_date = true;;) {
    if (std::unique_lock lock(mutex_); is_up_to_date)
      woken_.wait_for(lock, done, settings_.between_reports, [this] { return unsent_answer_.has_value(); });
    if (done.stop_requested()) return;
    Json report;
    is_up_to_date = fill(report);
    if (!deliver(report)) return;
  }
}

bool Reporter::finish(const Json& outcome) {
  thread_ = {};
  unsent_answer_.reset();
  if (messages_left_out_ > 0) {
    unsent_log_.push_back(
        fmt::format("[The log has passed its limit: {} messages are left out here.]\n", messages_left_out_));
  }
  std::ranges::move(log_end_, std::back_inserter(unsent_log_));
  while (!is_cut_off_) {
    Json report;
    const bool is_last = fill(report);
    if (is_last) report.add(outcome);
    if (deliver(report) && is_last) return true;
  }
  return false;
}

bool Reporter::fill(Json& report) {
  const std::vector<engine::StepProgress> running =
      board_ != nullptr ? board_->snapshot() : std::vector<engine::StepProgress>();
  const std::scoped_lock lock(mutex_);
  std::string log;
  for (; !unsent_log_.empty() && log.size() < max_report_log_bytes; unsent_log_.pop_front()) log += unsent_log_.front();
  report.set_number("number", ++reports_)
      .set_text("log", log)
      .set_objects("entries", std::exchange(unsent_entries_, {}));
  add_steps(running, report);
  if (std::exchange(running_entries_changed_, false))
    report.set_flag("running_changed", true).set_objects("running", running_entries_);
  if (unsent_answer_) report.add(*unsent_answer_);
  unsent_answer_.reset();
  return unsent_log_.empty();
}

Reporter::StepTotal& Reporter::total_of(const engine::StepProgress& step) {
  const StepTotal first{
      std::ssize(steps_),
      {.transformation = step.transformation, .step = step.step, .copy = step.copy, .path = step.path}};
  return steps_.try_emplace({step.transformation, step.path, step.step, step.copy}, first).first->second;
}

void Reporter::add_steps(const std::vector<engine::StepProgress>& running, Json& report) {
  std::multimap<std::int64_t, const engine::StepProgress*> under_way;
  for (const engine::StepProgress& step : running) under_way.emplace(total_of(step).ordinal, &step);
  std::vector<Json> changed;
  RowCount rows;
  for (auto& [name, total] : steps_) {
    engine::StepProgress sum = total.ended;
    sum.finished = true;
    for (auto [at, end] = under_way.equal_range(total.ordinal); at != end; ++at) {
      add(sum, *at->second);
      sum.finished = sum.finished && at->second->finished;
    }
    rows.add(sum);
    const Json json = as_json(total.ordinal, sum);
    if (total.ordinal < max_records && std::exchange(total.reported, json.dump()) != total.reported)
      changed.push_back(json);
  }
  report.set_objects("steps", changed).set_number("rows", rows.total());
}

bool Reporter::deliver(const Json& report) {
  try {
    with_patience(settings_.patience, [&] { obey(client_.send("POST", "/worker/report", report).text("wanted")); });
  } catch (const UserError&) {
    // The run will be called lost, and may be started again, so it must not go on here.
    is_cut_off_ = true;
    stop_.request_stop();
  }
  return !is_cut_off_;
}

void Reporter::obey(std::string_view wanted) {
  if (wanted == "stop") stop_.request_stop();
  const std::scoped_lock lock(mutex_);
  is_paused_ = wanted == "pause";
  delivered_ = reports_;
  woken_.notify_all();
}

void Reporter::post_answer(const Json& answer, bool pauses) {
  std::unique_lock lock(mutex_);
  unsent_answer_ = Json().set_text("answer", answer.dump()).set_flag("pauses", pauses);
  woken_.notify_all();
  woken_.wait(lock, stop_.get_token(), [this, number = reports_ + 1] { return delivered_ >= number; });
}

void Reporter::wait_while_paused(const std::stop_token& stop) {
  if (!is_paused_) return;
  std::unique_lock lock(mutex_);
  woken_.wait(lock, stop, [this] { return !is_paused_; });
}

void Reporter::write(engine::LogLevel /*level*/, std::string_view lines) {
  std::string message = storable(settings_.passwords.apply(lines), max_message_bytes);
  if (!message.ends_with('\n')) message += " [cut short]\n";

  const std::scoped_lock lock(mutex_);
  if (log_bytes_ < settings_.log_bytes) {
    log_bytes_ += message.size();
    unsent_log_.push_back(std::move(message));
    return;
  }
  log_end_bytes_ += message.size();
  log_end_.push_back(std::move(message));
  for (; log_end_bytes_ > max_log_end_bytes && log_end_.size() > 1; log_end_.pop_front(), ++messages_left_out_) {
    log_end_bytes_ -= log_end_.front().size();
  }
}

void Reporter::entry_started(const engine::Scope& job, std::string_view entry,
                             std::chrono::system_clock::time_point start) {
  const std::scoped_lock lock(mutex_);
  running_entries_.push_back(as_entry(job, entry, start));
  running_entries_changed_ = true;
}

void Reporter::entry_finished(const engine::Scope& job, std::string_view entry, const engine::Result& result,
                              std::chrono::system_clock::time_point start) {
  const std::scoped_lock lock(mutex_);
  // Of a long loop, the last place keeps the latest entry.
  const std::int64_t ordinal = std::min(entries_++, max_records - 1);
  if (!unsent_entries_.empty() && unsent_entries_.back().number("ordinal") == ordinal) unsent_entries_.pop_back();
  Json& json = unsent_entries_.emplace_back(as_entry(job, entry, start));
  const auto running = std::ranges::find(running_entries_, json.dump(), &Json::dump);
  if (running != running_entries_.end()) running_entries_.erase(running);
  running_entries_changed_ = true;
  json.set_number("ordinal", ordinal).set_flag("success", result.success).set_number("errors", result.errors);
  json.set_number("ended", since_1970(std::chrono::system_clock::now()));
}

void Reporter::transformation_finished(const engine::Result& result) {
  const std::scoped_lock lock(mutex_);
  for (const engine::StepProgress& step : result.steps) add(total_of(step).ended, step);
}

}  // namespace samovar::cli
