#include "engine/entries/database/database_entry.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  struct Check {
    std::string connection;
    std::string wait;
    int unit_milliseconds = 1;

    void declare(meta::Form& form) {
      form.text(connection, {"name", "Connection", meta::Role::connection});
      form.text(wait, {"waitfor", "Keep it open for"});
      form.choice(unit_milliseconds, {"waittime", "Unit"},
                  {{"millisecond", 1}, {"second", 1000}, {"minute", 60'000}, {"hour", 3'600'000}});
    }
  };

  std::vector<Check> checks;

  void declare(meta::Form& form) { form.list(checks, {"connections/connection", "Connections"}); }
};

bool run(const Settings& settings, EntryContext& context) {
  for (const Settings::Check& check : settings.checks) {
    const std::int64_t units = meta::parse_integer<int>(meta::trimmed(context.expand(check.wait))).value_or(0);
    const std::chrono::milliseconds time(units * check.unit_milliseconds);
    try {
      if (!with_database(check.connection, context, [&](Database&) { return context.sleep(time); })) return false;
    } catch (const UserError& error) {
      context.log.error("{}", error.what());
      ++context.result.errors;
    }
  }
  return context.result.errors == 0;
}

const EntryRegistration<Settings, run> registration({
    .id = "CHECK_DB_CONNECTIONS",
    .label = "Check DB connections",
    .category = "Databases",
    .summary = "Is true if every listed connection can be opened.",
});

}  // namespace
}  // namespace samovar::engine
