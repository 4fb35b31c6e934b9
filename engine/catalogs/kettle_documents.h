#pragma once

#include "engine/catalogs/kettle_objects.h"

namespace samovar::engine {

struct AssembledDocument {
  Markup root;
  /// What could not be put where it belongs: attributes that nothing declares, and ids of what is gone.
  std::vector<std::string> remarks;
};

/// A transformation or job as Kettle would write it, except that it calls by name what it called by id, and has copies
/// of only the connections, servers and schemas that it names. Throws UserError if a failed save has wrecked it.
AssembledDocument assemble_document(const KettleObjects::Object& object, const KettleObjects& objects,
                                    KettleTables& tables);

}  // namespace samovar::engine
