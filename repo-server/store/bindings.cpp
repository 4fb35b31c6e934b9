#include "repo-server/store/bindings.h"

#include <algorithm>

#include "meta/text.h"
#include "repo-server/store/sql/inserter.h"
#include "repo-server/store/versions.h"

namespace samovar::store {

const Binding* find_binding(const Bindings& bindings, std::string_view name) {
  // A set is in the order of its names' keys.
  const auto key_of = [](const Binding& binding) { return meta::name_key(binding.name); };
  const std::string key = meta::name_key(name);
  const auto found = std::ranges::lower_bound(bindings, key, {}, key_of);
  return found != bindings.end() && key_of(*found) == key ? &*found : nullptr;
}

Bindings read_bindings(Connection& sql, Id id) {
  Bindings bindings;
  if (id == 0) return bindings;
  for (const Row& row :
       sql.query("select name, connection_id, copy_sha256 from sv_binding where id = ? order by ordinal", {id})) {
    bindings.push_back({row.text(0), row.integer(1), row.text(2)});
  }
  return bindings;
}

void insert_bindings(Connection& sql, const std::map<Id, const Bindings*>& sets) {
  Inserter rows(sql, "sv_binding (id, ordinal, name, connection_id, copy_sha256)");
  for (const auto& [id, bindings] : sets) {
    for (std::int64_t ordinal = 0; const Binding& binding : *bindings) {
      rows.add({id, ordinal++, binding.name, or_null(binding.connection),
                binding.copy_sha256.empty() ? nullptr : Value(Bytes{binding.copy_sha256})});
    }
  }
  rows.flush();
}

std::vector<BoundVersion> versions_bound_to(Connection& sql, std::span<const Value> connections) {
  std::vector<BoundVersion> versions;
  for (const Row& row : sql.query_in("select b.connection_id, v.artifact_id, v.path, v.revision, v.until_revision "
                                     "from sv_binding b cross join sv_version v "
                                     "where v.bindings_id = b.id and b.connection_id in",
                                     connections)) {
    versions.push_back({row.integer(0), row.integer(1), meta::Path(row.text(2)), row.integer(3), row.integer(4)});
  }
  return versions;
}

}  // namespace samovar::store
