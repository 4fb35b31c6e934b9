#include "engine/runtime/version.h"

namespace samovar::engine {

std::string_view samovar_version() { return SAMOVAR_VERSION; }

}  // namespace samovar::engine
