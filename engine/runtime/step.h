#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "engine/runtime/step_context.h"
#include "engine/value/batch.h"
#include "meta/catalog.h"
#include "meta/error.h"
#include "meta/node_type.h"

/// Everything that the file of a step needs. docs/architecture.md explains the three shapes.
namespace samovar::engine {

struct Inlay;

/// Thrown by a step's constructor for what Kettle finds when it initialises a step: pan then exits with 3, not 1.
class CannotStart : public UserError {
 public:
  using UserError::UserError;
};

/// What a step makes of one batch. Row numbers are those of the batch that came in.
class BatchOutput {
 public:
  /// Sends on `batch`. Rejected rows are taken out, so a step that rejects emits one row for each that came in.
  virtual void emit(Batch batch) = 0;
  /// The same for some of the rows, in ascending order.
  virtual void emit(Batch batch, Selection rows, Target target = {}) = 0;

  /// Sends rows down the error hop as they came in or, if there is none, fails the run at the earliest. The step may
  /// reject in any order, and goes on with a null in place of the bad value.
  virtual void reject(std::vector<RowError> errors) = 0;

  /// Runs `action` after those of all earlier batches and never beside another: the place to write or to keep count.
  virtual void in_order(std::function<void()> action) = 0;

 protected:
  ~BatchOutput() = default;
};

/// A step's hops. Calls block, and unwind the step with an exception of the runtime's own when the run stops.
class Streams {
 public:
  /// The next rows, never none of them; nothing at the end.
  virtual std::optional<Batch> read(Input input = {}) = 0;
  virtual void write(Batch batch, Target target = {}) = 0;

  /// Has `split` make the next rows on any core, while the step goes on. It emits once. Order is kept.
  virtual void write_split(std::function<void(BatchOutput&)> split) = 0;

  /// For writing row by row: push a value onto each column of `row()`, then call `end_row()`.
  virtual BatchBuilder& row() = 0;
  virtual void end_row() = 0;

  /// As BatchOutput::reject, for one row of `batch`. Without an error hop it throws.
  virtual void reject(const Batch& batch, RowError error) = 0;

  /// Moves on all that was written. `read` and `sleep` do so before they wait; call it before any other long wait.
  virtual void flush() = 0;
  virtual void sleep(std::chrono::milliseconds time) = 0;
  /// Until the step has finished. Returns its counters.
  virtual StepProgress wait_for(Watched step) = 0;

  /// Rows that wait at the main input, so that `read` will not. It gives these next, unless several hops come in.
  virtual std::optional<Batch> peek() = 0;

 protected:
  ~Streams() = default;
};

/// One copy of a step in one run. Its constructor takes `(const Settings&, StepContext&)`, finds its fields, compiles
/// its masks and sets the output layout, but touches nothing outside, for `samovar check` constructs steps too.
/// Any method may throw a UserError; the runtime adds the step's name. A MissingField from the constructor fails the
/// run only when a row reaches the step.
class Step {
 public:
  virtual ~Step() = default;

  /// Takes hold of files and connections. No row moves until every step is open.
  virtual void open() {}
  /// After the last row. Not called if the run fails, so the destructor must undo what is unfinished.
  virtual void finish() {}
  /// After every step of the run has finished without an error: the place for what must happen only on success.
  virtual void conclude() {}
};

/// A step that treats each batch by itself. Neighbours are fused, and batches are spread over the cores.
class BatchStep : public Step {
 public:
  /// Reads the info steps, before the first batch.
  virtual void prepare(Streams& /*streams*/) {}
  /// Called from several threads at once.
  virtual void process(const Batch& batch, BatchOutput& output) const = 0;
};

/// A step with a thread of its own, which reads and writes as it likes. Input that it leaves unread is dropped.
class StreamStep : public Step {
 public:
  virtual void run(Streams& streams) = 0;
};

struct StepType : meta::NodeType {
  /// Makes the copies of a step, from settings that were read once.
  using Maker = std::function<std::unique_ptr<Step>(StepContext&)>;
  Maker (*read)(const meta::Element& step, std::vector<meta::SettingProblem>& problems) = nullptr;
  /// Instead of `read`, for a type that stands for another transformation. Throws UserError if that cannot be loaded.
  Inlay (*inlay)(const meta::Element& step, Scope& scope, const meta::Catalog* repository,
                 std::vector<meta::SettingProblem>& problems) = nullptr;
};

void register_step(const StepType& type);

/// A constant of this class in a step's file makes the type known. `make` may pick a shape by the settings or hops.
template <typename Settings, std::unique_ptr<Step> (*make)(const Settings&, StepContext&)>
class FactoryRegistration {
 public:
  explicit FactoryRegistration(const meta::NodeType& about) : type_{about, &read} {
    type_.settings = &meta::describe<Settings>;
    register_step(type_);
  }

 private:
  static StepType::Maker read(const meta::Element& step, std::vector<meta::SettingProblem>& problems) {
    // The maker outlives its steps, so they may keep a reference to the settings.
    return [settings = meta::read_settings<Settings>(step, problems)](StepContext& context) {
      return make(settings, context);
    };
  }

  StepType type_;
};

template <typename Implementation, typename Settings>
std::unique_ptr<Step> construct_step(const Settings& settings, StepContext& context) {
  return std::make_unique<Implementation>(settings, context);
}

/// The usual registration, for a type that one class implements.
template <typename Implementation, typename Settings>
using StepRegistration = FactoryRegistration<Settings, construct_step<Implementation, Settings>>;

}  // namespace samovar::engine
