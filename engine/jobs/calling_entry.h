#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/jobs/entry.h"

/// What the entries that run a transformation and a job have in common.
namespace samovar::engine {

struct CallSettings {
  struct Parameter {
    void declare(meta::Form& form);

    std::string name;
    std::string field;
    std::string value;
  };

  struct OwnLog {
    void declare(meta::Form& form);

    bool enabled = false;
    std::string file;
    std::string extension;
    bool add_date = false;
    bool add_time = false;
    bool append = false;
    bool create_folder = false;
    LogLevel level = LogLevel::basic;
  };

  void declare(meta::Form& form, const CalleeTags& tags);

  meta::Callee callee;
  bool per_row = false;
  bool arguments_from_row = false;
  bool parameters_from_previous = false;
  bool pass_all_parameters = true;
  std::vector<Parameter> parameters;
  const meta::Element* arguments = nullptr;  ///< Holds `<argument0>`, `<argument1>` and so on.
  OwnLog own_log;
};

/// One run of the callee. `inputs` holds what the entry itself states, and `previous` the rows that are meant for it.
using RunCallee = std::function<Result(const Definition& callee, Inputs inputs, Result previous, const Log& log)>;

/// Loads the callee and runs it once, or for each result row until a run fails. Returns whether none did.
bool call(const CallSettings& settings, EntryContext& context, const RunCallee& run);

}  // namespace samovar::engine
