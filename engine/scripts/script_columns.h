#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "engine/scripts/interpreter.h"
#include "engine/value/batch.h"

/// Columns on their way to and from the library, whose side of this is columns.js.
///
/// A column travels as [tags, numbers, offsets, text]: a byte for each row, a double for each row, the texts of all
/// rows joined, and where each starts and the last ends, as 32-bit counts of UTF-16 units. A value has a number, a text
/// or both:
///
///     String           its text; or, on the way in only, the number of an earlier row that has the same text
///     Binary           a unit of text for each byte
///     Integer          its digits too, if the double is not exact
///     BigNumber        its digits too
///     Timestamp        milliseconds, and as text the nanoseconds that are left, if any
namespace samovar::engine {

ScriptValue column_for_script(const Column& column);
/// [rows, columns], with null for each column that is not `wanted`. No `wanted` means all.
ScriptValue batch_for_script(const Batch& batch, std::span<const std::uint8_t> wanted = {});
/// For each field [name, type, length, precision, format].
ScriptValue layout_for_script(const Layout& layout);
/// [layout, batches].
ScriptValue table_for_script(const Layout& layout, std::span<const Batch> batches);

/// The field that a format stands for: its type, length, precision, mask, three symbols, locale, zone and leniency,
/// with a NUL between each and the next.
Field field_of_format(std::string_view format);

/// Adds one value. Throws UserError if it does not fit the column's type.
void push_from_script(double number, std::u16string_view text, Column& column);
/// The rows that the script left unchanged come from `base`, which may be null if there are none.
ColumnPtr column_from_script(const ScriptValue& sent, Type type, const ColumnPtr& base);

/// The items of a typed array.
template <typename Item>
std::span<const Item> items_of(const ScriptValue& array) {
  return {reinterpret_cast<const Item*>(array.bytes().data()), array.bytes().size() / sizeof(Item)};
}

}  // namespace samovar::engine
