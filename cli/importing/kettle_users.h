#pragma once

#include "cli/client/client.h"
#include "engine/catalogs/database_catalog.h"

namespace samovar::cli {

/// Gives each of Kettle's users who has never had an account one, with rights on `destination`. Only the first import
/// names those who are left out for having one.
void import_users(const engine::DatabaseCatalog& source, const meta::Path& destination, Client& client, bool is_first);

}  // namespace samovar::cli
