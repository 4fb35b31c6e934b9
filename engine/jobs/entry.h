#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/runtime/log.h"
#include "engine/runtime/result.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"
#include "meta/error.h"
#include "meta/node_type.h"

/// Everything that the file of a job entry needs. docs/jobs.md says how a job moves from one to the next.
namespace samovar::engine {

class JobTrail;

/// What one execution of an entry knows of its surroundings.
struct EntryContext {
  /// With the variables replaced. Settings arrive as written.
  std::string expand(std::string_view text) const { return job.variables().expand(text); }
  const Variables& variables() const { return job.variables(); }
  /// False if the job was stopped meanwhile.
  bool sleep(std::chrono::milliseconds time) const;
  /// `type` is one of ResultFile's.
  void add_result_file(const Location& file, std::string_view type = "GENERAL");
  /// The file or folder that a setting names, after its variables and the path map.
  Location locate(std::string_view setting) const { return Location::parse(expand(setting), variables()); }
  /// The result rows, with each value as the text that its field's mask gives. A null is empty.
  std::vector<std::vector<std::string>> rows_as_text() const;
  /// Throws UserError if the job was stopped.
  void throw_if_stopped() const;

  Session& session;
  Scope& job;
  Log log;
  /// Of this job and what it calls, not of its caller. Whatever takes long must watch it.
  std::stop_source stop;
  /// As the entry before left it. What this one does not change goes on to the next.
  Result& result;
  std::string_view name;
  /// How many hops have led here from the START of the outermost job.
  std::int64_t number = 0;
  /// The way that the job has come. Never null.
  JobTrail* trail = nullptr;
};

/// How the job treats an entry of a type.
struct EntryTraits {
  /// Whether it has a result of its own. If not, only unconditional hops lead on from it.
  bool evaluates = true;
  /// Whether the errors of the entry before stay in the result. Usually, to go on after a failure is to handle it.
  bool keeps_errors = false;
};

struct EntryType : meta::NodeType {
  /// Returns the result that picks the hops. False is not an error: for that, throw a UserError or count one in the
  /// context's result. Parallel branches may call it at the same time.
  using Action = std::function<bool(EntryContext&)>;

  EntryTraits traits;
  Action (*read)(const meta::Element& entry, std::vector<meta::SettingProblem>& problems) = nullptr;
};

void register_entry(const EntryType& type);

/// A constant of this class in an entry's file makes the type known.
template <typename Settings, bool (*run)(const Settings&, EntryContext&)>
class EntryRegistration {
 public:
  explicit EntryRegistration(const meta::NodeType& about, EntryTraits traits = {}) : type_{about, traits, &read} {
    type_.settings = &meta::describe<Settings>;
    register_entry(type_);
  }

 private:
  static EntryType::Action read(const meta::Element& entry, std::vector<meta::SettingProblem>& problems) {
    return std::bind_front(run, meta::read_settings<Settings>(entry, problems));
  }

  EntryType type_;
};

}  // namespace samovar::engine
