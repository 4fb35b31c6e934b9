#pragma once

#include "engine/database/database.h"
#include "engine/jobs/entry.h"
#include "engine/runtime/exchange.h"

namespace samovar::engine {

/// Gives what `action` makes of an open connection, or false if the job is stopped meanwhile.
inline bool with_database(std::string_view connection, EntryContext& context,
                          const std::function<bool(Database&)>& action) {
  try {
    Database database(find_connection(connection, context.job, context.session.repository()), context.job.variables(),
                      context.stop.get_token());
    return action(database);
  } catch (const Stopped&) {
    return false;
  }
}

}  // namespace samovar::engine
