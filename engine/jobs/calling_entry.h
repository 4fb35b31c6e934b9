#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/jobs/entry.h"

/// What the entries that run a transformation, a job and a script have in common.
namespace samovar::engine {

struct OwnLog {
  void declare(meta::Form& form);

  /// Calls `work` with the log for what it runs. If there is a file, that also gets all that the entry logs from now
  /// on.
  void around(EntryContext& context, const std::function<void(const Log&)>& work) const;

  bool enabled = false;
  std::string file;
  std::string extension;
  bool add_date = false;
  bool add_time = false;
  bool append = false;
  bool create_folder = false;
  LogLevel level = LogLevel::basic;
};

/// `<argument0>`, `<argument1>` and so on.
struct ListedArguments {
  void declare(meta::Form& form) { form.tree(entry, {"", "Arguments", meta::Code{"argument"}}); }

  /// As written, without empty ones at the end.
  std::vector<std::string> read() const;

  const meta::Element* entry = nullptr;
};

struct CallSettings {
  struct Parameter {
    void declare(meta::Form& form);

    std::string name;
    std::string field;
    std::string value;
  };

  void declare(meta::Form& form);

  meta::Callee callee;
  bool per_row = false;
  bool arguments_from_row = false;
  bool parameters_from_previous = false;
  bool pass_all_parameters = true;
  std::vector<Parameter> parameters;
  ListedArguments arguments;
  OwnLog own_log;
};

/// One run of the callee. `inputs` holds what the entry itself states, and `previous` the rows that are meant for it,
/// which it may take once nothing can throw any more.
using RunCallee = std::function<Result(const Definition& callee, Inputs inputs, Result& previous, const Log& log)>;

/// Loads the callee and runs it once, or for each result row until a run fails. Returns whether none did.
bool call(const CallSettings& settings, EntryContext& context, const RunCallee& run);

}  // namespace samovar::engine
