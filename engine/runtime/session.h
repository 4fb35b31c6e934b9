#pragma once

#include <cstddef>
#include <memory>

#include "engine/runtime/progress.h"
#include "meta/catalog.h"

namespace samovar::engine {

class MemoryBudget;
class Supervisor;
class WorkerPool;

/// How the engine uses the machine. None of it changes a result.
struct Tuning {
  /// The defaults, changed by SAMOVAR_BATCH_ROWS, SAMOVAR_CORES and SAMOVAR_MEMORY_MB in the environment.
  /// Throws UserError if one is not a positive number.
  static Tuning from_environment();

  std::size_t batch_rows = 4096;
  std::size_t cores = 1;
  std::size_t memory_bytes = std::size_t{1} << 30;
};

/// What a job and everything it calls share. Thread-safe. Two sessions share nothing.
class Session {
 public:
  /// `repository` is null when running from files. It and `supervisor` must outlive the session.
  explicit Session(const Tuning& tuning, const meta::Catalog* repository = nullptr, Supervisor* supervisor = nullptr);
  ~Session();

  const Tuning& tuning() const { return tuning_; }
  const meta::Catalog* repository() const { return repository_; }
  /// May be null.
  Supervisor* supervisor() const { return supervisor_; }
  ProgressBoard& progress() { return progress_; }
  MemoryBudget& memory() { return *memory_; }
  WorkerPool& workers() { return *workers_; }

 private:
  Tuning tuning_;
  const meta::Catalog* repository_;
  Supervisor* supervisor_;
  ProgressBoard progress_;
  std::unique_ptr<MemoryBudget> memory_;
  std::unique_ptr<WorkerPool> workers_;
};

}  // namespace samovar::engine
