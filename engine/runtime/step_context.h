#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/counters.h"
#include "engine/runtime/log.h"
#include "engine/value/conversion.h"
#include "engine/value/field.h"

namespace samovar::engine {

class Scope;
class Session;
class Variables;
struct Location;
struct Result;
struct ResultFile;
struct StepProgress;

/// Where a step sends rows. The default is all its hops, dealt or copied as the step is set to.
struct Target {
  int hop = -1;
};

/// Where a step reads rows. The default is the main input: all hops in but those from its info steps.
struct Input {
  int hop = -1;
  int copy = -1;  ///< Of the step that the hop comes from; by default all.

  auto operator<=>(const Input&) const = default;
};

/// Another step, whose end a step waits for.
struct Watched {
  std::size_t step = 0;
  int copy = 0;
};

/// What one copy of a step knows of its surroundings. It outlives the step. The first two groups of methods are for
/// the step's constructor; all else is thread-safe.
class StepContext {
 public:
  enum class Stop {
    at_once,       ///< Rows under way are dropped.
    sources_first  ///< No new rows are made, and those under way are finished.
  };

  struct Source {
    std::string_view step;
    Input input;
    int copies = 1;
  };

  virtual ~StepContext() = default;

  /// Whether any hop brings main input.
  virtual bool has_input() const = 0;
  virtual const Layout& input(Input input = {}) const = 0;
  /// The hops of the main input, for a step that reads each by itself. Their layouts may then differ.
  virtual std::vector<Source> sources() = 0;
  /// The hop from a step that a setting with Role::info_step names. Throws UserError if there is none.
  virtual Input info(std::string_view step) const = 0;
  /// The hop to a step that a setting with Role::target_step names. Nothing if the document has no such step, since
  /// Spoon leaves the names of deleted ones behind. Throws UserError if it has, and no enabled hop goes there.
  virtual std::optional<Target> target(std::string_view step) const = 0;
  virtual bool has_error_hop() const = 0;
  /// For `Streams::wait_for`. Throws UserError if no such step or copy runs.
  virtual Watched watch(std::string_view step, int copy) = 0;

  /// Starts as the main input's layout. The constructor makes it the layout of what the step emits. A target whose
  /// rows differ from the others' has a layout of its own, which starts empty.
  virtual Layout& output(Target target = {}) = 0;
  /// For a step that must ask a database or a file for its layout, which it then sets in `open`. The steps that follow
  /// are made after that, and `samovar check` does not judge them.
  virtual void learns_layout_when_opened() = 0;
  /// For a step that rejects rows of its own making: its error hop gets the output's layout, not the input's.
  virtual void rejects_own_rows() = 0;
  /// For a step that never looks at a value: if no step follows it, its hops may bring any layouts.
  virtual void only_passes_rows_on() = 0;

  /// With the variables replaced. Settings arrive as written, since Kettle does not replace variables in all of them.
  virtual std::string expand(std::string_view text) const = 0;
  virtual const Variables& variables() const = 0;
  virtual const ValueOptions& value_options() const = 0;
  /// The document, its arguments and its callers.
  virtual Scope& scope() const = 0;

  virtual std::string_view name() const = 0;
  virtual int copy() const = 0;
  virtual int copies() const = 0;
  /// The id of this copy's partition; empty if the step has none.
  virtual std::string_view partition() const = 0;
  /// How many rows to put in a batch.
  virtual std::size_t batch_rows() const = 0;

  virtual const Log& log() const = 0;
  /// The step counts `input`, `output` and `updated`; the runtime counts the rest.
  virtual BasicCounters<std::atomic<std::int64_t>>& counters() = 0;
  virtual Session& session() const = 0;

  /// What the job entry before this transformation left.
  virtual const Result& previous_result() const = 0;
  virtual void add_result_file(ResultFile file) = 0;
  void add_result_file(const Location& file);
  /// Throws UserError if another step has added rows of other types.
  virtual void add_result_rows(const Layout& layout, const Batch& rows) = 0;

  /// Ends the run without an error. To fail it, throw a UserError.
  virtual void stop_run(Stop how) = 0;
  /// Whatever may take long without reading or writing rows must watch this.
  virtual std::stop_token stop_token() const = 0;

  /// The one `State` that all steps of this transformation get for `key`. It must guard itself.
  template <typename State>
  std::shared_ptr<State> shared(const std::string& key) {
    return std::static_pointer_cast<State>(find_shared(key, [] { return std::make_shared<State>(); }));
  }

 private:
  virtual std::shared_ptr<void> find_shared(const std::string& key,
                                            const std::function<std::shared_ptr<void>()>& make) = 0;
};

}  // namespace samovar::engine
