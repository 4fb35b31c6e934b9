#pragma once

#include <memory>
#include <string>

#include "engine/runtime/location.h"
#include "engine/runtime/variables.h"
#include "meta/catalog.h"
#include "meta/document.h"
#include "meta/references.h"
#include "meta/settings.h"

namespace samovar::engine {

/// A transformation or job, and where it was found. Immutable.
struct Definition {
  Definition(std::string_view bytes, Location found_at);

  /// In a repository the path is the name. A file goes by the name inside it.
  std::string name() const;

  Location location;
  meta::Document document;
};

/// Null if nothing is there. `repository` may be null. Throws UserError if what is there cannot be read.
std::unique_ptr<const Definition> load_definition(const Location& location, const meta::Catalog* repository);

/// What an entry or step calls. A plain absolute path is looked for in the repository, then on this machine; a URL
/// only where it points. Throws UserError if the callee is missing, malformed or of the other kind.
std::unique_ptr<const Definition> load_callee(const meta::Callee& callee, const Variables& variables,
                                              const meta::Catalog* repository);

/// The tags that name a callee, which differ from type to type.
struct CalleeTags {
  std::string_view name;
  std::string_view directory;
  std::string_view id;
};

void declare_callee(meta::Form& form, meta::Callee& callee, const CalleeTags& tags);

}  // namespace samovar::engine
