#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/repository.h"

/// Which shared connection each connection's name in a version of a document stands for.
namespace samovar::store {

struct Binding {
  bool operator==(const Binding&) const = default;

  std::string name;
  Id connection = 0;        ///< The shared one's artifact, or 0 where the user chose to keep the file's own.
  std::string copy_sha256;  ///< Of the embedded copy's settings. Empty if there is no copy.
};

using Bindings = std::vector<Binding>;

/// In any letter case. Null if there is none.
const Binding* find_binding(const Bindings& bindings, std::string_view name);

/// Empty for the id 0.
Bindings read_bindings(Connection& sql, Id id);
void insert_bindings(Connection& sql, const std::map<Id, const Bindings*>& sets);

struct BoundVersion {
  Id connection = 0;
  Id artifact = 0;
  meta::Path path;
  Revision from = 0;
  Revision until = 0;
};

/// The versions, of all time, that are bound to one of these connections.
std::vector<BoundVersion> versions_bound_to(Connection& sql, std::span<const Value> connections);

}  // namespace samovar::store
