#include "engine/jobs/entry.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "engine/runtime/registry.h"
#include "engine/runtime/wall_clock.h"
#include "engine/value/conversion.h"

namespace samovar::engine {

bool EntryContext::sleep(std::chrono::milliseconds time) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop.get_token(),
                                         std::min<std::chrono::milliseconds>(time, longest_wait), [] { return false; });
  return !stop.stop_requested();
}

void EntryContext::add_result_file(const Location& file, std::string_view type) {
  result.files.add({file.url(), std::string(type), job.definition().name(), std::string(name)});
}

std::vector<std::vector<std::string>> EntryContext::rows_as_text() const {
  const auto options = ValueOptions::from_variables([&](std::string_view key) { return variables().get(key); });
  std::vector<std::vector<std::string>> rows(result.rows.size());
  for (std::size_t field = 0; field < result.rows.layout.size(); ++field) {
    const Converter to_text = Converter::to_text(result.rows.layout[field], options);
    auto row = rows.begin();
    for (const Batch& batch : result.rows.batches) {
      const ColumnPtr texts = to_text(batch.columns[field]);
      for (const std::string_view text : texts->values<std::string_view>()) (row++)->emplace_back(text);
    }
  }
  return rows;
}

void EntryContext::throw_if_stopped() const {
  if (stop.stop_requested()) throw UserError("the job was stopped");
}

void register_entry(const EntryType& type) { Registry::instance().add(Extension::entry, type); }

}  // namespace samovar::engine
