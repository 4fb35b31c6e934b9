#include "engine/database/logged_run.h"

#include <algorithm>
#include <condition_variable>
#include <deque>

#include "engine/database/last_lines.h"
#include "engine/database/log_channels.h"
#include "engine/database/log_writer.h"
#include "engine/runtime/environment.h"
#include "engine/runtime/exchange.h"
#include "engine/runtime/machine.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/transformation.h"
#include "engine/runtime/wall_clock.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Kind = LogTable::Kind;
using Steps = std::vector<StepProgress>;

std::int64_t number_or(std::int64_t otherwise, std::string_view text) {
  return meta::parse_integer<std::int64_t>(meta::trimmed(text)).value_or(otherwise);
}

/// `Counts` is Counters or ResultLines.
template <typename Counts>
void add_counts(const Counts& counts, std::int64_t errors, LogRow& row) {
  row.insert({{"LINES_READ", counts.read},
              {"LINES_WRITTEN", counts.written},
              {"LINES_UPDATED", counts.updated},
              {"LINES_INPUT", counts.input},
              {"LINES_OUTPUT", counts.output},
              {"LINES_REJECTED", counts.rejected},
              {"ERRORS", errors}});
}

Counters gained(const Counters& total, const Counters& before) {
  return {total.input - before.input,     total.output - before.output,   total.read - before.read,
          total.written - before.written, total.updated - before.updated, total.rejected - before.rejected,
          total.errors - before.errors};
}

using Period = std::chrono::duration<double>;

std::jthread every(Period period, std::function<void()> action) {
  period = std::min<Period>(period, longest_wait);
  return std::jthread([period, action = std::move(action)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) action();
  });
}

}  // namespace

/// Of one document. After `begin` it needs no scope, since that of a sub-transformation is gone before `end`.
class LoggedRun::Record {
 public:
  Record(const Session& session, Call& call, const Scope& run)
      : repository_(session.repository()),
        scope_(run),
        stop_(call.stop),
        is_job_(run.definition().document.kind() == meta::Kind::job),
        name_(run.definition().name()),
        location_(run.definition().location),
        log_(call.log.about(name_)),
        fails_on_error_(run.variables().is_on("KETTLE_FAIL_ON_LOGGING_ERROR")) {
    const LoggedRun* caller = run.caller() != nullptr ? run.caller()->logged_run() : nullptr;
    if (caller != nullptr) caller_ = caller->record_.get();
    guard("the log tables", [&] { wanted_ = log_tables_of(run); });
    const auto table =
        std::ranges::find_if(wanted_, [](const LogTable& each) { return each.find("LOG_FIELD") != nullptr; });
    if (table == wanted_.end()) return;
    const std::string most = run.variables().get("KETTLE_MAX_LOG_SIZE_IN_LINES").value_or("");
    lines_ = std::make_shared<LastLines>(table->size_limit > 0 ? table->size_limit : number_or(5000, most));
    call.log = call.log.also_to(lines_);
  }

  bool begin() {
    facts.range.end = facts.range.dependency_date = began_ = milliseconds_now();
    inherit();
    for (LogTable& table : wanted_) {
      guard("log table " + table.table, [&] {
        if (!has_connection(table.connection, scope_, repository_)) {
          return log_.minimal("Nothing is logged to {}: there is no connection '{}'", table.table, table.connection);
        }
        Connection connection = find_connection(table.connection, scope_, repository_);
        targets_.emplace(table.kind, Target{table, std::move(connection)});
      });
    }
    if (!is_job_ && !targets_.empty()) info_ = scope_.definition().document.info();
    if (const Target* main = main_target(); main != nullptr && failures_ == 0) {
      guard("log table " + main->table.table, [&] { write_start(*main); });
    }
    if (is_job_ && facts.job_batch_id < 0) facts.job_batch_id = facts.batch_id;
    const std::string limit = scope_.variables().expand(info_.text_at("step_performance_capturing_size_limit"));
    snapshot_limit_ =
        number_or(number_or(0, scope_.variables().get("KETTLE_STEP_PERFORMANCE_SNAPSHOT_LIMIT").value_or("")), limit);
    return is_open_ = failures_ == 0;
  }

  /// Which of a plan's steps are this document's own.
  void own_steps_of(const Plan& plan) {
    if (targets_.empty() && collectors().empty()) return;
    for (const PlannedStep& step : plan.steps) {
      if (step.scope == &scope_) step_names_.emplace(step.path, step.node->name);
    }
  }

  void watch(const ProgressBoard::Source& source, std::vector<std::jthread>& threads) {
    steps_began_ = milliseconds_now();
    const auto repeat = [&](Period period, void (Record::*action)(const Steps&)) {
      if (period.count() <= 0) return;
      threads.push_back(every(period, [this, source, action] {
        const std::scoped_lock lock(writing_);
        if (is_open_) (this->*action)(own(source ? source() : Steps()));
      }));
    };
    if (const Target* main = main_target()) {
      repeat(std::chrono::seconds(main->table.interval_seconds), &Record::write_running);
    }
    if (!takes_snapshots()) return;
    const auto delay = number_or(1000, info_.text_at("step_performance_capturing_delay"));
    repeat(std::chrono::milliseconds(delay), &Record::take_snapshot);
    repeat(std::chrono::seconds(targets_.at(Kind::performance).table.interval_seconds), &Record::write_snapshots);
  }

  void entry_begins(const meta::Node& entry) {
    const std::scoped_lock lock(mutex_);
    running_[std::this_thread::get_id()] = index_of(entry);
  }

  void entry_ends(const meta::Node& entry, const Result& result) {
    const std::scoped_lock lock(mutex_);
    running_.erase(std::this_thread::get_id());
    LogRow& row = entries_[index_of(entry)];
    if (targets_.contains(Kind::job_entry)) row = entry_row(entry, result);
  }

  /// Whether all went as it should.
  bool end(const Result& result, bool was_stopped) {
    const std::scoped_lock lock(writing_);
    if (!std::exchange(is_open_, false)) return true;
    const Steps steps = own(result.steps);
    if (const Target* main = main_target()) {
      LogRow row = run_row(was_stopped ? "stop" : "end");
      add_counts(is_job_ ? result.lines : count_lines(info_, steps), result.errors, row);
      write(*main, [&](LogWriter& writer) {
        if (!writer.update(row)) writer.insert({&row, 1});
        writer.expire(milliseconds_now());
      });
    }
    if (targets_.contains(Kind::step)) append(Kind::step, step_rows(steps));
    if (targets_.contains(Kind::metrics)) append(Kind::metrics, metrics_rows(steps));
    if (targets_.contains(Kind::job_entry)) append(Kind::job_entry, entry_rows());
    if (takes_snapshots()) {
      take_snapshot(steps);
      write_snapshots(steps);
    }
    for (const Record* collector : collectors()) {
      append(collector->targets_.at(Kind::channel), channel_rows(steps, *collector));
    }
    return failures_ == 0 || !fails_on_error_;
  }

  Facts facts;

 private:
  struct Target {
    LogTable table;
    Connection connection;
  };

  const Target* main_target() const {
    const auto found = targets_.find(is_job_ ? Kind::job : Kind::transformation);
    return found == targets_.end() ? nullptr : &found->second;
  }

  void guard(std::string_view what, const std::function<void()>& action) {
    try {
      action();
    } catch (const Stopped&) {
      ++failures_;
    } catch (const std::exception& error) {
      log_.error("{}: {}", what, error.what());
      ++failures_;
    }
  }

  /// Not stopped with the run, since that is to be logged too.
  void write(const Target& target, const std::function<void(LogWriter&)>& action) {
    guard("log table " + target.table.table, [&] {
      LogWriter writer(target.table, target.connection);
      action(writer);
    });
  }

  void append(Kind kind, const std::vector<LogRow>& rows) { append(targets_.at(kind), rows); }
  void append(const Target& target, const std::vector<LogRow>& rows) {
    write(target, [&](LogWriter& writer) {
      writer.insert(rows);
      writer.expire(milliseconds_now());
    });
  }

  void inherit() {
    if (is_job_) facts.batch_id = facts.job_batch_id = -1;
    if (caller_ == nullptr) return;
    calling_channel_ = caller_->calling_channel();
    if (caller_->is_job_ && scope_.caller()->definition().document.info().flag_at("pass_batchid")) {
      facts.job_batch_id = is_job_ ? caller_->facts.batch_id : caller_->facts.job_batch_id;
    }
    for (const Record* above = caller_; above != nullptr; above = above->caller_) {
      if (above->is_job_) facts.job_range = above->facts.range;
    }
  }

  /// Of the entry that this thread is running, or else of the run.
  std::string calling_channel() const {
    const std::scoped_lock lock(mutex_);
    const auto entry = running_.find(std::this_thread::get_id());
    return entry == running_.end() ? channels_.of_run() : channels_.of_part(entry->second);
  }

  void write_start(const Target& main) {
    LogWriter writer(main.table, main.connection, stop_);
    const std::optional<LogWriter::Success> last = writer.last_success(name_);
    if (last) facts.range.start = last->range_end;
    if (!is_job_) facts.range.adjust(last ? last->dependency_date : std::nullopt, scope_, repository_, stop_);
    // Where the column may round it, the next range would begin after this one has ended.
    const SqlFamily family = main.connection.sql.family();
    if (family != SqlFamily::postgresql && family != SqlFamily::sqlite) facts.range.end -= facts.range.end % 1000;
    LogRow row = run_row("start");
    if (!is_job_) add_counts(Counters(), 0, row);
    facts.batch_id = writer.insert_with_batch_id(std::move(row));
  }

  /// With what every table may ask for.
  LogRow row_for(std::string channel) const {
    return {{"ID_BATCH", facts.batch_id},
            {"ID_JOB", facts.batch_id},
            {"CHANNEL_ID", std::move(channel)},
            {"TRANSNAME", name_},
            {"JOBNAME", name_},
            {"LOGDATE", milliseconds_now()},
            {"LOG_DATE", milliseconds_now()}};
  }

  LogRow run_row(const std::string& status) const {
    LogRow row = row_for(channels_.of_run());
    row.insert({{"STATUS", status},
                {"STARTDATE", facts.range.start},
                {"ENDDATE", facts.range.end},
                {"DEPDATE", facts.range.dependency_date},
                {"REPLAYDATE", began_},
                {"EXECUTING_SERVER", machine::host_name()},
                {"EXECUTING_USER", environment("USER")},
                {"CLIENT", std::string("SAMOVAR")}});
    if (lines_) row["LOG_FIELD"] = lines_->text("", status);
    return row;
  }

  void write_running(const Steps& steps) {
    LogRow row = run_row("running");
    if (!is_job_) add_counts(count_lines(info_, steps), 0, row);
    write(*main_target(), [&](LogWriter& writer) { writer.update(row); });
  }

  /// Under the names that they have in this document.
  Steps own(const Steps& all) {
    Steps steps;
    for (const StepProgress& step : all) {
      const auto name = step_names_.find(step.step);
      if (name == step_names_.end()) continue;
      steps.emplace_back(step).step = name->second;
      prefix_ = step.step.substr(0, step.step.size() - name->second.size());
    }
    return steps;
  }

  LogRow step_row(const Steps& steps, std::size_t index) const {
    LogRow row = row_for(channels_.of_part(index));
    row.insert({{"STEPNAME", steps[index].step}, {"STEP_COPY", std::int64_t{steps[index].copy}}});
    return row;
  }

  std::vector<LogRow> step_rows(const Steps& steps) const {
    const bool has_log = lines_ && targets_.at(Kind::step).table.find("LOG_FIELD") != nullptr;
    std::vector<LogRow> rows;
    for (const StepProgress& step : steps) {
      LogRow row = step_row(steps, rows.size());
      add_counts(step.counters, step.counters.errors, row);
      if (has_log) row["LOG_FIELD"] = lines_->text(fmt::format("{}{}.{}", prefix_, step.step, step.copy), "end");
      rows.push_back(std::move(row));
    }
    return rows;
  }

  bool takes_snapshots() const {
    return targets_.contains(Kind::performance) && info_.flag_at("capture_step_performance");
  }

  void take_snapshot(const Steps& steps) {
    counted_.resize(steps.size());
    ++snapshot_number_;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      LogRow& row = snapshots_.emplace_back(step_row(steps, index));
      row["SEQ_NR"] = snapshot_number_;
      const Counters since = gained(steps[index].counters, std::exchange(counted_[index], steps[index].counters));
      add_counts(since, since.errors, row);
    }
    while (snapshot_limit_ > 0 && !steps.empty() && std::cmp_greater(snapshots_.size() / steps.size(), snapshot_limit_))
      snapshots_.pop_front();
  }

  void write_snapshots(const Steps& /*steps*/) {
    append(Kind::performance, std::vector<LogRow>(snapshots_.begin(), snapshots_.end()));
    snapshots_.clear();
  }

  std::vector<LogRow> metrics_rows(const Steps& steps) const {
    std::vector<LogRow> rows;
    const auto add = [&](const std::string& channel, bool of_step, std::int64_t start, std::int64_t finish) {
      for (const bool is_start : {true, false}) {
        rows.push_back(row_for(channel));
        rows.back()["METRICS_DATE"] = is_start ? start : finish;
        rows.back()["METRICS_TYPE"] = is_start ? "START" : "STOP";
        rows.back()["METRICS_CODE"] = of_step ? "METRIC_STEP_EXECUTION" : "METRIC_TRANSFORMATION_EXECUTION";
        rows.back()["METRICS_DESCRIPTION"] = of_step ? "Execute a step" : "Execute a transformation";
      }
    };
    add(channels_.of_run(), false, began_, milliseconds_now());
    for (std::size_t index = 0; steps_began_ != 0 && index < steps.size(); ++index) {
      add(channels_.of_part(index), true, steps_began_,
          std::min(milliseconds_now(), steps_began_ + steps[index].milliseconds));
    }
    return rows;
  }

  const std::vector<meta::Node>& entries() const { return scope_.definition().document.nodes(); }
  std::size_t index_of(const meta::Node& entry) const { return &entry - entries().data(); }

  LogRow entry_row(const meta::Node& entry, const Result& result) const {
    LogRow row = row_for(channels_.of_part(index_of(entry)));
    add_counts(result.lines, result.errors, row);
    row.insert({{"JOBENTRYNAME", std::string(entry.name)},
                {"COPY_NR", std::int64_t{entry.copy}},
                {"RESULT", static_cast<std::int64_t>(result.success)},
                {"NR_RESULT_ROWS", static_cast<std::int64_t>(result.rows.size())},
                {"NR_RESULT_FILES", static_cast<std::int64_t>(result.files.size())}});
    if (targets_.at(Kind::job_entry).table.find("LOG_FIELD") != nullptr) row["LOG_FIELD"] = result.log_text;
    return row;
  }

  /// One for each entry, even if it never ran, with its last result.
  std::vector<LogRow> entry_rows() const {
    std::vector<LogRow> rows;
    for (const meta::Node& entry : entries()) {
      const auto ran = entries_.find(rows.size());
      rows.push_back(ran != entries_.end() ? ran->second : entry_row(entry, {.success = false}));
    }
    return rows;
  }

  /// A channel table gets all that its run calls. Of several runs with the same table, the outermost counts.
  std::vector<const Record*> collectors() const {
    std::vector<const Record*> found;
    for (const Record* run = this; run != nullptr; run = run->caller_) {
      if (!run->targets_.contains(Kind::channel)) continue;
      const auto place = [](const Record* of) {
        const LogTable& table = of->targets_.at(Kind::channel).table;
        return std::tie(table.connection, table.schema, table.table);
      };
      std::erase_if(found, [&](const Record* inner) { return place(inner) == place(run); });
      found.push_back(run);
    }
    return found;
  }

  std::vector<LogRow> channel_rows(const Steps& steps, const Record& collector) const {
    std::vector<LogRow> rows;
    const auto add = [&](std::string channel, const char* type, std::string_view name, std::string parent) {
      rows.push_back(collector.row_for(std::move(channel)));
      rows.back().insert({{"LOGGING_OBJECT_TYPE", std::string(type)},
                          {"OBJECT_NAME", std::string(name)},
                          {"PARENT_CHANNEL_ID", std::move(parent)},
                          {"ROOT_CHANNEL_ID", collector.channels_.of_run()}});
    };
    add(channels_.of_run(), is_job_ ? "JOB" : "TRANS", name_, calling_channel_);
    rows.back()["REPOSITORY_DIRECTORY"] = location_.in_repository ? location_.parent().path : "/";
    rows.back()["FILENAME"] = location_.in_repository ? "" : location_.url();
    for (std::size_t index = 0; index < steps.size(); ++index) {
      add(channels_.of_part(index), "STEP", steps[index].step, channels_.of_run());
      rows.back()["OBJECT_COPY"] = std::to_string(steps[index].copy);
    }
    for (const auto& [index, row] : entries_) {
      add(channels_.of_part(index), "JOBENTRY", entries()[index].name, channels_.of_run());
    }
    return rows;
  }

  const meta::Catalog* repository_;
  const Scope& scope_;
  const std::stop_token stop_;
  const bool is_job_;
  const std::string name_;
  const Location location_;
  Log log_;
  const bool fails_on_error_;
  const Record* caller_ = nullptr;
  const LogChannels channels_;
  std::string calling_channel_;
  std::vector<LogTable> wanted_;
  std::map<Kind, Target> targets_;
  meta::Element info_;  ///< Of a transformation that has a table.
  std::shared_ptr<LastLines> lines_;
  std::map<std::string, std::string> step_names_;  ///< By their paths in the plan.
  std::int64_t began_ = 0;
  std::int64_t steps_began_ = 0;
  std::int64_t snapshot_limit_ = 0;

  std::mutex writing_;  ///< Guards this group.
  bool is_open_ = false;
  int failures_ = 0;
  std::string prefix_;  ///< Of the steps' paths.
  std::int64_t snapshot_number_ = 0;
  std::vector<Counters> counted_;
  std::deque<LogRow> snapshots_;

  mutable std::mutex mutex_;  ///< Guards the rest.
  std::map<std::thread::id, std::size_t> running_;
  std::map<std::size_t, LogRow> entries_;  ///< That have run.
};

LoggedRun::LoggedRun(Session& session, Call& call) : LoggedRun(session, call, call.scope) {}

LoggedRun::LoggedRun(Session& session, Call& call, Scope& scope)
    : session_(session), call_(call), record_(std::make_unique<Record>(session, call, scope)) {
  scope.set_logged_run(this);
}

LoggedRun::~LoggedRun() = default;

bool LoggedRun::begin(const Plan* plan) {
  if (!record_->begin()) return false;
  if (plan == nullptr) return true;
  record_->own_steps_of(*plan);
  // An inlay comes after the one that it is in.
  for (const Inlay& inlay : plan->inlays) {
    inlays_.emplace_back(new LoggedRun(session_, call_, *inlay.scope));
    Record& record = *inlays_.back()->record_;
    if (!record.begin()) return false;
    record.own_steps_of(*plan);
  }
  return true;
}

const LoggedRun::Facts& LoggedRun::facts() const { return record_->facts; }

std::vector<std::jthread> LoggedRun::watch(const ProgressBoard::Source& steps) {
  std::vector<std::jthread> threads;
  record_->watch(steps, threads);
  for (const auto& inlay : inlays_) inlay->record_->watch(steps, threads);
  return threads;
}

void LoggedRun::entry_begins(const meta::Node& entry) { record_->entry_begins(entry); }
void LoggedRun::entry_ends(const meta::Node& entry, const Result& result) { record_->entry_ends(entry, result); }

void LoggedRun::end(Result& result, bool was_stopped) {
  for (const auto& inlay : inlays_) inlay->end(result, was_stopped);
  if (record_->end(result, was_stopped)) return;
  result.success = false;
  ++result.errors;
}

}  // namespace samovar::engine
