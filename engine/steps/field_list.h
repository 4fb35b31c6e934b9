#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/value/ordering.h"
#include "meta/settings.h"

/// The fields of its input that a step's settings name.
namespace samovar::engine {

/// An item of a list that is just a field's name.
struct ListedField {
  std::string name;

  void declare(meta::Form& form) { form.text(name, {"name", "Field", meta::Role::field}); }
};

/// The same, where the item holds the name as its own text.
struct BareField {
  std::string name;

  void declare(meta::Form& form) { form.text(name, {"", "Field", meta::Role::field}); }
};

using Columns = std::vector<std::size_t>;

Columns columns_of(std::span<const ListedField> fields, const Layout& layout);
/// An empty list stands for every field.
Columns columns_or_all(std::span<const ListedField> fields, const Layout& layout);
Columns columns_but(const Columns& left_out, const Layout& layout);

Layout only(const Columns& columns, const Layout& layout);
Batch only(const Columns& columns, const Batch& batch);
KeyEncoder keys_of(const Columns& columns, const Layout& layout, const ValueOptions& options);

/// Reads or writes text in the field's own format.
Converter converter_to(Type type, const Field& field, const ValueOptions& options);

/// As `Layout::require`, but a field of another type counts as missing too.
std::size_t require_string(const Layout& layout, std::string_view name);

}  // namespace samovar::engine
