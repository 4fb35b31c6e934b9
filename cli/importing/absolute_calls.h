#pragma once

#include "cli/importing/import_source.h"

namespace samovar::cli {

/// Makes each call by an absolute file name that ends in the path of an item, below `destination`, name that item in
/// the repository. Each is reported on standard error as its document is read.
void rewrite_absolute_calls(ImportSource& source, const meta::Path& destination);

}  // namespace samovar::cli
