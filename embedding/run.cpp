#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <list>

#include "embedding/document_state.h"
#include "embedding/rows.h"
#include "engine/jobs/job.h"
#include "engine/runtime/listener.h"
#include "engine/runtime/plan.h"
#include "engine/runtime/release_catalog.h"
#include "engine/runtime/row_supply.h"
#include "engine/runtime/transformation.h"
#include "engine/runtime/wall_clock.h"

namespace samovar {
namespace {

class RunLog final : public engine::LogSink {
 public:
  void write(engine::LogLevel of_message, std::string_view lines) override {
    constexpr std::size_t max_error_bytes = std::size_t{64} << 10;
    const std::lock_guard lock(mutex_);
    if (of_message == engine::LogLevel::error && errors.size() < max_error_bytes) errors += lines;
    if (on_message && of_message <= level) on_message(std::string(lines));
  }

  engine::LogLevel level = engine::LogLevel::nothing;
  std::function<void(const std::string&)> on_message;
  std::string errors;

 private:
  std::mutex mutex_;
};

Result public_result(const engine::Result& from, const engine::Scope& scope, std::string error_log) {
  Result result{from.success, from.stopped, from.errors, std::move(error_log), fields_in(from.rows.layout)};
  for (const engine::Batch& batch : from.rows.batches) {
    for (std::size_t row = 0; row < batch.rows; ++row) result.rows.push_back(row_in(batch, row));
  }
  for (const engine::ResultFile& file : from.files) result.files.push_back(file.url);
  for (const engine::StepProgress& step : from.steps) {
    const auto& [input, output, read, written, updated, rejected, errors] = step.counters;
    result.steps.push_back({step.step, step.copy, input, output, read, written, updated, rejected, errors});
  }
  for (const auto& [name, value] : scope.variables().all()) result.variables[name] = value;
  return result;
}

}  // namespace

/// The rows between a Feed and its step, which takes what there is whenever it can.
class Feed::State {
 public:
  State(engine::Layout layout, std::size_t batch_rows)
      : layout_(std::move(layout)), batch_rows_(batch_rows), newest_(layout_) {}

  bool put(const Row& row) {
    if (row.size() != layout_.size())
      throw Error(fmt::format("the row has {} values, and the step has {} fields", row.size(), layout_.size()));
    for (std::size_t field = 0; field < row.size(); ++field) require_fit(row[field], layout_[field]);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return phase_ != Phase::running || is_closed_ || full_.empty(); });
    if (is_closed_) throw Error("the feed is closed");
    if (phase_ == Phase::ended) return false;
    for (std::size_t field = 0; field < row.size(); ++field) push_value(row[field], newest_[field]);
    newest_.end_row();
    if (newest_.rows() == 1) changed_.notify_all();
    if (newest_.rows() == batch_rows_) full_.push_back(newest_.finish());
    return true;
  }

  void close() { change(is_closed_, true); }
  void drop() { change(is_dropped_, true); }
  void run_starts() { change(phase_, Phase::running); }
  void run_ends() { change(phase_, Phase::ended); }

  void write_to(engine::Streams& streams, const std::stop_token& stop) {
    // A step that stops only the sources sets no token, and is noticed at a sleep.
    constexpr std::chrono::milliseconds between_looks(200);
    for (std::unique_lock lock(mutex_); has_rows() || !is_closed_; lock.lock()) {
      if (is_dropped_ && !is_closed_) throw UserError("its feed was destroyed without being closed");
      if (has_rows()) {
        engine::Batch batch = take();
        lock.unlock();
        streams.write(std::move(batch));
      } else {
        lock.unlock();
        streams.sleep({});
        std::unique_lock idle(mutex_);
        changed_.wait_for(idle, stop, between_looks, [&] { return has_rows() || is_closed_ || is_dropped_; });
      }
    }
  }

 private:
  enum class Phase { set_up, running, ended };

  template <typename Member>
  void change(Member& member, Member value) {
    const std::lock_guard lock(mutex_);
    member = value;
    changed_.notify_all();
  }

  bool has_rows() const { return !full_.empty() || newest_.rows() > 0; }

  engine::Batch take() {
    if (full_.empty()) return newest_.finish();
    engine::Batch batch = std::move(full_.front());
    full_.pop_front();
    changed_.notify_all();
    return batch;
  }

  const engine::Layout layout_;
  const std::size_t batch_rows_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<engine::Batch> full_;
  engine::BatchBuilder newest_;
  bool is_closed_ = false;
  bool is_dropped_ = false;
  Phase phase_ = Phase::set_up;
};

bool Feed::put(const Row& row) { return state_->put(row); }

void Feed::close() { state_->close(); }

Feed::~Feed() {
  if (state_) state_->drop();
}

class Run::State final : private engine::Listener {
 public:
  State(const Engine& from, std::shared_ptr<const Document::State> document)
      : document_(std::move(document)), variables_(variables_of(from)), tuning_(engine::Tuning::from_environment()) {
    if (from.cores > 0) tuning_.cores = from.cores;
    if (from.memory_megabytes > 0) tuning_.memory_bytes = std::size_t{from.memory_megabytes} << 20;
    if (const auto* server = dynamic_cast<const engine::ReleaseCatalog*>(repository())) {
      for (const auto& [name, value] : server->release().variables) variables_.set(name, value);
    }
  }

  ~State() override {
    stop.request_stop();
    if (result.valid()) result.wait();
    end_feeds();
  }

  const engine::Definition& definition() const { return *document_->definition; }

  /// For what must be done before the start.
  State& unstarted() {
    if (result.valid()) throw Error("the run has started already");
    return *this;
  }
  const std::shared_future<Result>& started() const {
    if (!result.valid()) throw Error("the run has not been started");
    return result;
  }

  engine::Layout layout_of(const std::string& step) const {
    const std::string path = find_step(step).path;
    engine::Session session(tuning_, repository());
    engine::Scope scope(definition(), inputs, variables_);
    return engine::foresee_output(session, scope, path);
  }

  std::shared_ptr<Feed::State> feed(const std::string& step) {
    const Found found = find_step(step);
    if (!found.can_be_fed) throw UserError("the step '{}' is not an Injector without input", step);
    if (feeds_.contains(found.path)) throw UserError("the step '{}' has a feed already", step);
    auto made = std::make_shared<Feed::State>(layout_of(step), tuning_.batch_rows);
    return feeds_[found.path] = std::move(made);
  }

  void listen(const std::string& step, std::function<void(const Row&)> on_row) {
    subscribers_[find_step(step).path].emplace_back().on_row = std::move(on_row);
  }

  void start() {
    auto scope = std::make_unique<engine::Scope>(definition(), inputs, variables_);
    for (const auto& [path, rows] : feeds_) rows->run_starts();
    result = std::async(std::launch::async, [this, scope = std::move(scope)] {
      const auto ending = [](State* state) { state->end_feeds(); };
      const std::unique_ptr<State, decltype(ending)> however_it_ends(this, ending);
      return execute(*scope);
    });
  }

  engine::Inputs inputs;
  const std::shared_ptr<RunLog> log = std::make_shared<RunLog>();
  std::stop_source stop;
  std::shared_future<Result> result;

 private:
  struct Found {
    std::string path;
    bool can_be_fed = false;
  };

  struct Subscriber {
    std::function<void(const Row&)> on_row;
    std::mutex turn;  ///< Among the copies of the step.
  };

  const meta::Catalog* repository() const { return document_->repository.get(); }

  Found find_step(const std::string& name) const {
    definition().document.require_kind(meta::Kind::transformation);
    engine::Scope scope(definition(), inputs, variables_);
    const engine::Plan plan(scope, repository(), false);
    std::string others;
    for (const engine::PlannedStep& step : plan.steps) {
      if (meta::name_key(step.path) == meta::name_key(name))
        return {step.path, meta::equal_ignoring_ascii_case(step.node->type, "Injector") && step.hops_in.empty()};
      others += fmt::format("{}'{}'", others.empty() ? "" : ", ", step.path);
    }
    throw UserError("there is no step '{}' among those that run: {}", name, others);
  }

  Result execute(engine::Scope& scope) {
    engine::Session session(tuning_, repository());
    const engine::Call call{.scope = scope,
                            .log = engine::Log("Samovar", std::max(log->level, engine::LogLevel::error)).also_to(log),
                            .stop = stop.get_token()};
    const engine::Result outcome = definition().document.kind() == meta::Kind::job
                                       ? engine::run_job(session, call)
                                       : engine::run_transformation(session, call, this);
    return public_result(outcome, scope, log->errors);
  }

  void end_feeds() const {
    for (const auto& [path, rows] : feeds_) rows->run_ends();
  }

  bool step_started(engine::HeardStep& step) override {
    if (const auto fed = feeds_.find(step.path()); fed != feeds_.end())
      engine::RowSupply::of(step.context())->write = std::bind_front(&Feed::State::write_to, fed->second);
    return subscribers_.contains(step.path());
  }

  void rows_written(engine::HeardStep& step, const engine::Layout& /*layout*/, const engine::Batch& rows,
                    std::string_view /*target*/) override {
    for (Subscriber& subscriber : subscribers_.find(step.path())->second) {
      const std::lock_guard turn(subscriber.turn);
      try {
        for (std::size_t row = 0; row < rows.rows && !stop.stop_requested(); ++row)
          subscriber.on_row(row_in(rows, row));
      } catch (const std::exception& error) {
        throw UserError("its listener failed: {}", error.what());
      } catch (...) {
        throw UserError("its listener failed");
      }
    }
  }

  std::shared_ptr<const Document::State> document_;
  engine::Variables variables_;
  engine::Tuning tuning_;
  std::map<std::string, std::shared_ptr<Feed::State>, std::less<>> feeds_;
  std::map<std::string, std::list<Subscriber>, std::less<>> subscribers_;
};

Run::Run(const Engine& engine, const Document& document)
    : state_(at_the_border([&] { return std::make_unique<State>(engine, document.state_); })) {}
Run::Run(Run&&) noexcept = default;
Run& Run::operator=(Run&&) noexcept = default;
Run::~Run() = default;

void Run::set_parameter(const std::string& name, const std::string& value) {
  if (std::ranges::count(state_->definition().document.parameters(), name, &meta::Parameter::name) == 0)
    throw Error(fmt::format("'{}' has no parameter '{}'", state_->definition().name(), name));
  state_->unstarted().inputs.parameters[name] = value;
}

void Run::set_arguments(std::vector<std::string> arguments) {
  state_->unstarted().inputs.arguments = std::move(arguments);
}

void Run::log(LogLevel level, std::function<void(const std::string&)> on_message) {
  state_->unstarted().log->level = static_cast<engine::LogLevel>(level);
  state_->log->on_message = std::move(on_message);
}

std::vector<Field> Run::fields_of(const std::string& step) const {
  return at_the_border([&] { return fields_in(state_->layout_of(step)); });
}

Feed Run::feed(const std::string& injector) {
  return Feed(at_the_border([&] { return state_->unstarted().feed(injector); }));
}

void Run::listen(const std::string& step, std::function<void(const Row&)> on_row) {
  at_the_border([&] { state_->unstarted().listen(step, std::move(on_row)); });
}

void Run::start() {
  at_the_border([&] { state_->unstarted().start(); });
}

void Run::stop() { state_->stop.request_stop(); }

bool Run::wait_for(std::chrono::milliseconds time) const {
  return state_->started().wait_for(std::min<std::chrono::milliseconds>(time, engine::longest_wait)) ==
         std::future_status::ready;
}

Result Run::wait() const { return state_->started().get(); }

}  // namespace samovar
