#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "engine/runtime/plan.h"

/// What hops do to the rows that go down them.
namespace samovar::engine {

/// Rows merge by position, so two layouts must agree in their types. Says where they do not.
std::optional<std::string> layout_difference(const Layout& one, const Layout& other, bool compare_names);

/// Throws MissingField if a field that must be there is not, under either name.
void apply_renames(Layout& layout, std::span<const Rename> renames);

void add_error_fields(Layout& layout, const ErrorHandling& handling, const ValueOptions& options);
/// `errors` has one for each row.
void add_error_columns(Batch& rows, const ErrorHandling& handling, std::span<const RowError> errors);
/// The limit as a message shows it, if so many rejections pass it.
std::optional<std::string> limit_passed(const ErrorHandling& handling, std::int64_t rejected, std::int64_t read);

}  // namespace samovar::engine
