#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/definition.h"
#include "engine/runtime/variables.h"

namespace samovar::engine {

class LoggedRun;

/// What a run is given by whoever starts it.
struct Inputs {
  /// One that is empty or absent takes its default. One that the document does not declare is ignored.
  Variables::Map parameters;
  std::vector<std::string> arguments;
};

/// The variables, parameters and arguments of one run of a job or transformation, and its place in the chain of calls.
/// Thread-safe. The definition and the caller must outlive it.
class Scope {
 public:
  /// How far up the chain of calls an assignment is seen.
  enum class Reach { own, caller, callers_caller, all };

  /// Starts from a copy of `inherited`, then sets the `Internal.` variables and the parameters.
  Scope(const Definition& definition, Inputs inputs, const Variables& inherited, Scope* caller = nullptr);

  const Definition& definition() const { return definition_; }
  const Inputs& inputs() const { return inputs_; }
  Variables& variables() { return variables_; }
  const Variables& variables() const { return variables_; }
  Scope* caller() const { return caller_; }
  /// Its batch id and date range, while it runs. Set before any step or entry is made; null when only checking.
  const LoggedRun* logged_run() const { return logged_run_; }
  void set_logged_run(const LoggedRun* run) { logged_run_ = run; }

  /// Sets the variable, or with no value removes it, here and in each caller within reach. Throws UserError, and
  /// changes nothing, if the chain is too short.
  void assign(std::string_view name, std::optional<std::string_view> value, Reach reach);

 private:
  const Definition& definition_;
  Inputs inputs_;
  Variables variables_;
  Scope* caller_;
  const LoggedRun* logged_run_ = nullptr;
};

}  // namespace samovar::engine
