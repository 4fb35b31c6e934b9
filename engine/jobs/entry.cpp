#include "engine/jobs/entry.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "engine/runtime/registry.h"

namespace samovar::engine {

bool EntryContext::sleep(std::chrono::milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop.get_token(), time, [] { return false; });
  return !stop.stop_requested();
}

void EntryContext::add_result_file(const Location& file) {
  if (std::ranges::find(result.files, file.url(), &ResultFile::url) != result.files.end()) return;
  result.files.push_back({.url = file.url(), .document = job.definition().name()});
}

void register_entry(const EntryType& type) { Registry::instance().add(meta::Kind::job, type); }

}  // namespace samovar::engine
