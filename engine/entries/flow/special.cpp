#include "engine/jobs/entry.h"
#include "engine/jobs/start_schedule.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) {
    using Every = StartSchedule::Every;
    form.flag(is_start, {"start", "Starts the job"});
    form.ignored({"dummy", "Does nothing"});
    form.flag(repeats, {"repeat", "Repeat"});
    form.choice(
        schedule.every, {"schedulerType", "Schedule"},
        {{"0", Every::none}, {"1", Every::interval}, {"2", Every::day}, {"3", Every::week}, {"4", Every::month}});
    form.integer(schedule.interval_seconds, {"intervalSeconds", "Interval in seconds"});
    form.integer(schedule.interval_minutes, {"intervalMinutes", "Interval in minutes"});
    form.integer(schedule.hour, {"hour", "Hour"});
    form.integer(schedule.minute, {"minutes", "Minute"});
    form.integer(schedule.week_day, {"weekDay", "Day of the week"});
    form.integer(schedule.month_day, {"DayOfMonth", "Day of the month", meta::Code{"dayOfMonth"}});
  }

  bool is_start = false;
  bool repeats = false;  ///< Acted on by the job, which comes back here.
  StartSchedule schedule;
};

bool run(const Settings& settings, EntryContext& context) {
  if (!settings.is_start) return context.result.success;
  const std::chrono::seconds wait = settings.schedule.wait_from(std::time(nullptr));
  if (wait.count() <= 0) return true;
  context.log.basic("Sleeping: {} minutes (sleep time={})", wait.count() / 60, wait.count() * 1000);
  return context.sleep(wait);
}

const EntryRegistration<Settings, run> registration(
    {
        .id = "SPECIAL",
        .label = "Start or Dummy",
        .category = "Flow",
        .summary = "Start begins the job, at once or on a schedule. Dummy does nothing.",
    },
    {.evaluates = false});

}  // namespace
}  // namespace samovar::engine
