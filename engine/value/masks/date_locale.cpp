#include "engine/value/masks/date_locale.h"

#include <map>
#include <mutex>

#include "engine/modules/module.h"
#include "meta/error.h"

namespace samovar::engine {

const DateLocale& DateLocale::named(std::string_view code) {
  static const DateLocale american{
      {"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
       "December"},
      {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"},
      {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"},
      {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"},
      {"AM", "PM"},
      {"BC", "AD"},
  };
  if (code.empty() || code == "en_US" || code == "en") return american;

  static std::mutex mutex;
  static std::map<std::string, DateLocale, std::less<>> loaded;
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(code); found != loaded.end()) return found->second;
  DateLocale locale = american;
  auto* localise = module_function<decltype(samovar_localise_dates)>("locales", "samovar_localise_dates");
  if (!localise(std::string(code).c_str(), locale)) throw UserError("there is no locale '{}'", code);
  return loaded.emplace(code, std::move(locale)).first->second;
}

}  // namespace samovar::engine
