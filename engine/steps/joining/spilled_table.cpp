#include "engine/steps/joining/spilled_table.h"

#include <algorithm>

namespace samovar::engine {
namespace {

using Text = std::string_view;

constexpr std::size_t page_bytes = 4096;

/// An entry is a key and a packed row.
Layout entry_layout() { return Layout({{.type = Type::binary}, {.type = Type::binary}}); }

}  // namespace

void SpilledTable::add(const ColumnPtr& keys, const Batch& rows) {
  const PackedRows packed = pack(rows);
  Column values(Type::binary, rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) values.values<Text>()[row] = packed[row];
  sorter_->add(*keys, {rows.rows, {keys, share(std::move(values))}});
}

void SpilledTable::seal() {
  std::string page;
  while (auto sorted = sorter_->next(SIZE_MAX / page_bytes)) {
    const Batch entries = unpack(entry_layout(), std::move(*sorted));
    const PackedRows packed = pack(entries);
    for (std::size_t entry = 0; entry < entries.rows; ++entry) {
      if (page.empty()) first_keys_.emplace_back(entries[0].values<Text>()[entry]);
      page += packed[entry];
      if (page.size() >= page_bytes) pages_.push_back(file_.append(std::exchange(page, {})));
    }
  }
  if (!page.empty()) pages_.push_back(file_.append(page));
  sorter_.reset();
}

std::string SpilledTable::find(const Column& keys, const PackedRows& otherwise) const {
  const Layout layout = entry_layout();
  std::string found;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const Text key = keys.values<Text>()[row];
    const auto after =
        std::ranges::upper_bound(first_keys_, key, {}, [](const std::string& first) { return Text(first); });
    const Batch page =
        unpack(layout, after == first_keys_.begin() ? "" : file_.read(pages_[after - first_keys_.begin() - 1]));
    const auto page_keys = page[0].values<Text>();
    const std::size_t end = std::ranges::upper_bound(page_keys, key) - page_keys.begin();
    found += end > 0 && page_keys[end - 1] == key ? page[1].values<Text>()[end - 1] : otherwise[row];
  }
  return found;
}

}  // namespace samovar::engine
