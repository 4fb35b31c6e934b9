#pragma once

#include <string_view>
#include <vector>

#include "repo-server/store/sql/database.h"

namespace samovar::store {

/// The files of schema/migrations. The first is number 1.
std::vector<std::string_view> migration_scripts();

/// Runs the scripts that the database has not had. Any number of processes may do so at once, and one that dies leaves
/// work that the next completes. Throws UserError if the database has had more scripts than these.
void migrate(const Database& database, const std::vector<std::string_view>& scripts = migration_scripts());
/// The same on a connection that is closed afterwards, which releases the lock and undoes whatever is not committed.
void migrate(Connection& connection, const std::vector<std::string_view>& scripts);

}  // namespace samovar::store
