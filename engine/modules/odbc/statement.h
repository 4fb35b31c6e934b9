#pragma once

#include <memory>
#include <span>

#include "engine/modules/odbc/handle.h"

namespace samovar::engine::odbc {

/// The values of a statement's places, bound to it for as long as this lives.
class Parameters {
 public:
  /// `values` holds row after row, each of `width`. The statement runs once for each row.
  Parameters(const Handle& statement, std::span<const SqlValue> values, std::size_t width);
  Parameters(const Handle& statement, std::span<const SqlArgument> arguments);
  /// Also drops what is unread of the statement's results.
  ~Parameters();
  Parameters(const Parameters&) = delete;
  Parameters& operator=(const Parameters&) = delete;

  /// A driver may call it a success if only some rows failed.
  bool has_failed_row() const;
  /// What a procedure has left at a place.
  std::optional<std::string> output(std::size_t place) const;

 private:
  struct Place;

  explicit Parameters(const Handle& statement);
  void bind(std::span<const SqlValue> values, SQLSMALLINT direction);

  const Handle& statement_;
  std::vector<Place> places_;
  std::vector<SQLUSMALLINT> statuses_;
};

/// The columns of the result that a statement is at.
class Columns {
 public:
  explicit Columns(const Handle& statement);

  const std::vector<Field>& fields() const { return fields_; }
  /// Of the row that was fetched last, from left to right. Valid until that column is read again.
  Cell read(std::size_t column);

 private:
  template <typename Text>
  bool read_in_pieces(std::size_t column, SQLSMALLINT form, Text& text) const;

  const Handle& statement_;
  std::vector<Field> fields_;
  std::vector<SQLSMALLINT> forms_;  ///< The C type that each is fetched as.
  std::vector<std::string> texts_;
  std::u16string wide_;
};

}  // namespace samovar::engine::odbc
