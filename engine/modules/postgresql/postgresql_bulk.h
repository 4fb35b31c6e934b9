#pragma once

#include "engine/modules/postgresql/postgresql_protocol.h"

/// The driver's ways with many rows at once, as Driver describes them. `oids` are the types that values are bound as.
namespace samovar::engine::postgresql {

std::unique_ptr<BulkInsert> make_bulk_insert(PGconn* connection, const InsertTarget& target,
                                             std::span<const Type> types, std::vector<Oid> oids);
std::unique_ptr<BulkStatement> make_bulk_statement(PGconn* connection, const RepeatedStatement& statement,
                                                   std::vector<Oid> oids);
std::optional<PlainTable> examine_table(PGconn* connection, const InsertTarget& target);

}  // namespace samovar::engine::postgresql
