#include "engine/database/driver.h"

#include <array>

#include "meta/text.h"

namespace samovar::engine {

std::string DatabaseAddress::take(const std::string& option) {
  const auto found = options.extract(option);
  return found ? found.mapped() : "";
}

bool DatabaseAddress::take_flag(const std::string& option, bool otherwise) {
  if (!options.contains(option)) return otherwise;
  const std::string value = take(option);
  const auto is = [&](std::string_view word) { return meta::equal_ignoring_ascii_case(value, word); };
  if (value.empty() || is("true") || is("yes") || is("1")) return true;
  if (is("false") || is("no") || is("0")) return false;
  throw UserError("the option '{}' must be true or false", option);
}

void DatabaseAddress::refuse_other_options(std::string_view harmless) const {
  for (const auto& [name, value] : options) {
    if (harmless.find(' ' + name + ' ') == std::string_view::npos) {
      throw UserError("the option '{}' is not supported", name);
    }
  }
}

std::vector<std::optional<std::string>> Driver::call(const Statement& /*statement*/,
                                                     std::span<const SqlArgument> /*arguments*/) {
  throw UserError("this kind of database has no stored procedures");
}

void BulkInsert::insert_parts(const Parts& next) {
  constexpr std::size_t part_rows = 4096;
  for (auto part = next(part_rows); !part.empty(); part = next(part_rows)) insert(part);
}

Statement RepeatedStatement::whole() const {
  Statement joined = head;
  joined.pieces.back() += tail.pieces.front();
  joined.pieces.insert(joined.pieces.end(), tail.pieces.begin() + 1, tail.pieces.end());
  return joined;
}

std::unique_ptr<BulkStatement> Driver::bulk_statement(const RepeatedStatement& /*statement*/,
                                                      std::span<const Type> /*types*/) {
  return nullptr;
}

std::optional<PlainTable> Driver::plain_table(const InsertTarget& /*target*/) { return std::nullopt; }

void Driver::transact(TransactionStep step) {
  constexpr std::array statements = {"BEGIN", "COMMIT", "SAVEPOINT samovar", "ROLLBACK TO SAVEPOINT samovar",
                                     "RELEASE SAVEPOINT samovar"};
  execute({std::vector<std::string>(1, statements.at(static_cast<std::size_t>(step)))}, {});
}

Field decimal_field(std::string name, int digits, int scale) {
  const Type narrow = scale == 0 ? Type::integer : Type::number;
  const bool fits = digits <= (scale == 0 ? 18 : 15) && scale >= 0 && scale <= 15;
  return {std::move(name), fits ? narrow : Type::big_number, digits, scale};
}

Statement insert_statement(std::string_view table, std::span<const std::string> columns) {
  Statement insert{std::vector<std::string>(columns.size() + 1, ", ")};
  insert.pieces.back() = ")";
  insert.pieces.front() = fmt::format("INSERT INTO {} ({}) VALUES (", table, comma_list(columns));
  return insert;
}

std::string comma_list(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

}  // namespace samovar::engine
