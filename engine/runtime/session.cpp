#include "engine/runtime/session.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include <sched.h>
#include <unistd.h>

#include "engine/runtime/memory_budget.h"
#include "engine/runtime/worker_pool.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

std::size_t setting(const char* name, std::size_t otherwise) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return otherwise;
  const std::int32_t value = meta::parse_integer<std::int32_t>(text).value_or(0);
  if (value <= 0) throw UserError("{} is '{}', which is not a positive number", name, text);
  return value;
}

std::size_t usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/// The machine's memory, or the container's if that is less.
std::size_t usable_memory() {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::size_t container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(machine, container) : machine;
}

/// The rest is for the program itself, and for batches under way.
std::size_t room_for_rows(std::size_t bytes) { return bytes - std::min(std::size_t{48} << 20, bytes / 4 * 3); }

}  // namespace

Tuning Tuning::from_environment() {
  return {.batch_rows = setting("SAMOVAR_BATCH_ROWS", Tuning{}.batch_rows),
          .cores = setting("SAMOVAR_CORES", usable_cores()),
          .memory_bytes = setting("SAMOVAR_MEMORY_MB", (usable_memory() / 4) >> 20) << 20};
}

Session::Session(const Tuning& tuning, const meta::Catalog* repository, Supervisor* supervisor)
    : tuning_(tuning),
      repository_(repository),
      supervisor_(supervisor),
      memory_(std::make_unique<MemoryBudget>(room_for_rows(tuning.memory_bytes))),
      // Whoever hands out work takes part in it, which accounts for the last core.
      workers_(std::make_unique<WorkerPool>(tuning.cores - 1)) {}

Session::~Session() = default;

}  // namespace samovar::engine
