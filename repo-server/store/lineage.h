#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "meta/references.h"

/// What an artifact calls, reads, writes and needs, as far as its text tells.
namespace samovar::store {

/// The roles in `sv_reference`, beside `transformation` and `job` for what is called.
namespace role {
constexpr std::string_view connection = "connection";
constexpr std::string_view table_read = "table read";
constexpr std::string_view table_written = "table written";
constexpr std::string_view file_read = "file read";
constexpr std::string_view file_written = "file written";
constexpr std::string_view variable = "variable";
constexpr std::string_view variable_set = "variable set";
}  // namespace role

struct Mention {
  std::int64_t node = -1;  ///< Among the document's steps or entries; -1 outside them.
  std::string_view role;
  std::string target;      ///< As written.
  std::string connection;  ///< For a table.

  auto operator<=>(const Mention&) const = default;
};

/// Each once, in the order of the nodes.
std::vector<Mention> find_mentions(const meta::Document& document, const meta::NodeTypes& types);
/// The same for a plain file: its variables and, if it reads like SQL, its tables.
std::vector<Mention> find_mentions(std::string_view text);

/// What a target is found by: its last part, case-folded.
/// All calls whose last part is built from variables have one key.
std::string key_of_target(std::string_view its_role, std::string_view target);

}  // namespace samovar::store
