#include "engine/modules/odbc/handle.h"

#include <algorithm>
#include <array>
#include <clocale>

#include "engine/text/utf16.h"
#include "meta/text.h"

namespace samovar::engine::odbc {
namespace {

bool is_fatal(std::string_view state, SQLINTEGER code, Server server) {
  // The connection, the transaction, a cancel, memory and timeouts; then PostgreSQL's resources, locks and system.
  constexpr auto states =
      std::to_array<std::string_view>({"08", "25", "40", "HY008", "HY001", "HYT", "53", "55P", "57", "58", "XX"});
  // Deadlocks, locks, lost sessions and full disks, which these two file under general states.
  constexpr std::array of_sql_server = {596, 701, 1101, 1105, 1204, 1205, 1222, 3930, 6005, 9002};
  constexpr std::array of_oracle = {28, 54, 60, 1012, 1013, 1089, 1536, 1653, 1654, 3113, 3114, 3135, 8177, 30036};
  return std::ranges::any_of(states, [&](std::string_view start) { return state.starts_with(start); }) ||
         (server == Server::sql_server && std::ranges::binary_search(of_sql_server, code)) ||
         (server == Server::oracle && std::ranges::binary_search(of_oracle, code));
}

/// For a driver that takes only bytes, unixODBC recodes text to the encoding of the locale in which the handle was
/// made.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  ~Utf8Locale() { uselocale(before_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  static locale_t utf8() {
    static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t before_;
};

}  // namespace

Handle::Handle(SQLSMALLINT type, const Handle* parent, Server server) : type_(type), server_(server) {
  const Utf8Locale locale;
  if (SQL_SUCCEEDED(SQLAllocHandle(type, parent != nullptr ? parent->raw_ : SQL_NULL_HANDLE, &raw_))) return;
  if (parent == nullptr) throw std::bad_alloc();
  throw parent->error();
}

bool Handle::check(SQLRETURN outcome) const {
  if (outcome != SQL_NO_DATA && !SQL_SUCCEEDED(outcome)) throw error();
  return outcome != SQL_NO_DATA;
}

SqlError Handle::error() const {
  constexpr SQLSMALLINT most_records = 8;
  std::string all;
  bool fatal = false;
  for (SQLSMALLINT record = 1; record <= most_records; ++record) {
    std::u16string state(SQL_SQLSTATE_SIZE + 1, u'\0');
    std::u16string message(2048, u'\0');
    SQLINTEGER code = 0;
    SQLSMALLINT size = 0;
    if (!SQL_SUCCEEDED(SQLGetDiagRecW(type_, raw_, record, units_of(state), &code, units_of(message),
                                      static_cast<SQLSMALLINT>(message.size() - 1), &size))) {
      break;
    }
    message.resize(message.find(u'\0'));
    all.append(all.empty() ? "" : " ").append(meta::trimmed(to_utf8(message)));
    fatal = fatal || is_fatal(to_utf8(state), code, server_);
  }
  std::ranges::replace(all, '\n', ' ');
  return {all.empty() ? "the ODBC driver failed, and does not say why" : all, fatal};
}

}  // namespace samovar::engine::odbc
