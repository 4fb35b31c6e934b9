#pragma once

#include <string>

#include "repo-server/store/repository.h"

/// Every row of every table, in a file that suits all three databases. docs/backup.md gives the format.
namespace samovar::store {

struct BackupSummary {
  Revision head = 0;
  std::int64_t rows = 0;
  std::string key_fingerprint;
};

/// Of one moment, while daemons run, in bounded memory. Writes nothing to the database, and does not migrate it.
/// Throws UserError rather than replace a file that is not a backup.
BackupSummary write_backup(const Database& database, const std::string& file);

/// Throws UserError unless the file is whole, and from this release or an earlier one.
void check_backup(const std::string& file);

/// Loads all of it or nothing, and then migrates. Throws UserError unless the database is empty.
BackupSummary restore_backup(Database& database, const std::string& file);

}  // namespace samovar::store
