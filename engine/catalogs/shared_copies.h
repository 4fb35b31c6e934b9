#pragma once

#include "engine/catalogs/kettle_objects.h"

namespace samovar::engine {

/// Gives a transformation or job a copy of each connection, slave server and schema that it names.
void add_shared_copies(Markup& root, meta::Kind document, const KettleObjects& objects);

}  // namespace samovar::engine
