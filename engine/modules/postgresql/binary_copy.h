#pragma once

#include "engine/modules/postgresql/postgresql_protocol.h"

/// The binary format of COPY, which spares the server the reading of numbers and dates.
namespace samovar::engine::postgresql {

inline constexpr std::string_view binary_header("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
inline constexpr std::string_view binary_trailer = "\377\377";
/// How many bytes more than twice its text a value may take, with the start of a row.
inline constexpr std::size_t binary_overhead = 24;

/// Whether values that are bound as this type can be sent to this column with the meaning of their text.
bool has_binary_form(Type type, Oid column);

/// Writes one row at `at`, and gives its end. Throws SqlError for a value that only the server can judge.
char* put_binary_row(std::span<const SqlValue> values, std::span<const Oid> columns, char* at);

/// A Number with the fifteen digits that the server's cast to `numeric` keeps.
std::string in_fifteen_digits(std::string_view number);

}  // namespace samovar::engine::postgresql
