#include "engine/runtime/partitioning.h"

#include <bit>

#include "engine/value/characters.h"
#include "engine/value/ordering.h"
#include "meta/error.h"
#include "meta/text.h"

// Values are hashed as Java does it, so that each lands in the partition, and so in the file, that it has in Kettle.
namespace samovar::engine {
namespace {

std::int64_t folded(std::uint64_t bits) { return static_cast<std::int32_t>(bits ^ bits >> 32); }

std::int64_t hash_of(std::string_view text) {
  std::uint32_t hash = 0;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character > 0xFFFF) hash = 31 * hash + 0xD7C0 + (character >> 10);
    hash = 31 * hash + (character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character);
  }
  return static_cast<std::int32_t>(hash);
}

std::int64_t hash_of(const Column& column, std::size_t row, const Field& field) {
  switch (column.type()) {
    case Type::integer: return column.values<std::int64_t>()[row];
    case Type::date: return folded(column.values<std::int64_t>()[row]);
    case Type::number: return folded(std::bit_cast<std::uint64_t>(column.values<double>()[row]));
    case Type::boolean: return column.values<std::uint8_t>()[row] != 0 ? 1231 : 1237;
    case Type::string: return hash_of(trimmed(column.values<std::string_view>()[row], field.trim));
    // Unlike in Java, 1.0 and 1.00 stay together.
    case Type::big_number: return folded(std::bit_cast<std::uint64_t>(column.values<Decimal>()[row].to_double()));
    default: return 0;
  }
}

std::int64_t hash_of_null(Type type) {
  switch (type) {
    case Type::boolean: return 1;
    case Type::date: return 2;
    case Type::number: return 4;
    case Type::string: return 8;
    case Type::integer: return 16;
    case Type::big_number: return 32;
    default: return 0;
  }
}

}  // namespace

Partitioning Partitioning::of(const meta::Element& step, const meta::Document& document,
                              std::vector<meta::SettingProblem>& problems) {
  Partitioning partitioning;
  meta::Form form(step, problems);
  form.choice(partitioning.method, {"partitioning/method", "Partitioning"},
              {{"none", Method::none},
               {"ModPartitioner", Method::by_remainder},
               {"Mod", Method::by_remainder},
               {"Mirror to all partitions", Method::to_all},
               {"Mirror", Method::to_all}});
  if (partitioning.method == Method::none) return partitioning;
  partitioning.field = step.text_at("partitioning/field_name");

  const std::string_view name = step.text_at("partitioning/schema_name");
  for (const meta::Element* schema : document.info().find_all("partitionschemas/partitionschema")) {
    if (meta::name_key(schema->text_at("name")) != meta::name_key(name)) continue;
    partitioning.ids.clear();
    for (const meta::Element* partition : schema->find_all("partition"))
      partitioning.ids.emplace_back(partition->text_at("id"));
  }
  if (partitioning.ids.empty())
    problems.push_back({step.line, fmt::format("the partition schema '{}' is missing or lists no partitions", name)});
  return partitioning;
}

Partitioning::Splitter Partitioning::splitter(const Layout& layout, const ValueOptions& options) const {
  const std::size_t column = layout.require(field);
  return [column, options, key = layout[column], count = std::ssize(ids)](const Batch& batch) {
    const std::vector<std::uint8_t> nulls = null_mask(batch[column], options);
    std::vector<Selection> partitions(count);
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      const std::int64_t hash = nulls[row] != 0 ? hash_of_null(key.type) : hash_of(batch[column], row, key);
      partitions[std::abs(hash % count)].push_back(row);
    }
    return partitions;
  };
}

}  // namespace samovar::engine
