#include <algorithm>

#include "engine/database/logged_run.h"
#include "engine/runtime/machine.h"
#include "engine/runtime/result.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"
#include "engine/runtime/version.h"
#include "engine/runtime/wall_clock.h"
#include "engine/steps/input/field_source.h"
#include "engine/steps/one_value.h"
#include "engine/steps/setting_values.h"
#include "engine/value/calendar.h"
#include "engine/value/time_zone.h"

namespace samovar::engine {
namespace {

/// One for all steps of a transformation.
struct Start {
  std::int64_t time = milliseconds_now();
};

/// What a fact is found from.
struct Run {
  const StepContext& context;
  std::int64_t start = 0;
  TimeZone zone;

  const Definition& definition() const { return context.scope().definition(); }
  const meta::Element& info() const { return definition().document.info(); }
  std::int64_t midnight(std::int64_t day) const { return zone.to_utc(day * seconds_per_day) * 1000; }
  std::int64_t memory_budget() const { return static_cast<std::int64_t>(context.session().tuning().memory_bytes); }
};

/// A column of one row. Its type is that of the field.
using Fact = ColumnPtr (*)(const Run&);

ColumnPtr date(std::int64_t milliseconds) { return one_value(Type::date, milliseconds); }
ColumnPtr integer(std::integral auto value) { return one_value(Type::integer, static_cast<std::int64_t>(value)); }
ColumnPtr boolean(bool value) { return one_value(Type::boolean, static_cast<std::uint8_t>(value)); }

enum class Period { day, week, month, quarter, year };

std::int64_t first_day_of(Period period, int periods_on, const Run& run) {
  const std::int64_t today = floor_divide(run.zone.to_local(milliseconds_now() / 1000), seconds_per_day);
  if (period == Period::day) return today + periods_on;
  if (period == Period::week) return today - weekday_of(today) + 7 * periods_on;
  const int months = period == Period::month ? 1 : period == Period::quarter ? 3 : 12;
  const CivilDate civil = date_of(today);
  return day_of(civil.year, civil.month - (civil.month - 1) % months + periods_on * months, 1);
}

template <Period Which, int PeriodsOn>
ColumnPtr start_of(const Run& run) {
  return date(run.midnight(first_day_of(Which, PeriodsOn, run)));
}

template <Period Which, int PeriodsOn, int DaysEarly = 0>
ColumnPtr end_of(const Run& run) {
  return date(run.midnight(first_day_of(Which, PeriodsOn + 1, run) - DaysEarly) - 1);
}

template <std::size_t Number>
ColumnPtr argument(const Run& run) {
  const std::vector<std::string>& arguments = run.context.scope().inputs().arguments;
  return one_text(Number <= arguments.size() ? arguments[Number - 1] : "");
}

template <std::int64_t machine::Memory::*Size>
ColumnPtr memory(const Run& /*run*/) {
  return integer(machine::memory().*Size);
}

ColumnPtr unspent_memory(const Run& run) {
  return integer(std::max<std::int64_t>(run.memory_budget() - machine::memory().resident, 0));
}

ColumnPtr host_name(const Run& run) {
  return one_text(run.context.variables().get("KETTLE_SYSTEM_HOSTNAME").value_or(machine::host_name()));
}

LoggedRun::Facts logged(const Run& run) {
  const LoggedRun* record = run.context.scope().logged_run();
  return record != nullptr ? record->facts() : LoggedRun::Facts();
}

template <std::int64_t DateRange::*Limit>
ColumnPtr job_range(const Run& run) {
  const std::optional<DateRange> range = logged(run).job_range;
  return range ? date(*range.*Limit) : share(Column::of_nulls(Type::date, 1));
}

ColumnPtr date_modified(const Run& run) {
  return parse_constant(run.info().text_at("modified_date"), {"modified_date", Type::date}, {});
}

/// The day of the release that `kettle_version` names.
ColumnPtr kettle_build_date(const Run& /*run*/) {
  return parse_constant("2018/04/30 00:00:00.000", {"build_date", Type::date}, {});
}

template <std::int64_t Result::*Number>
ColumnPtr previous_number(const Run& run) {
  return integer(run.context.previous_result().*Number);
}

template <std::int64_t ResultLines::*Lines>
ColumnPtr previous_lines(const Run& run) {
  return integer(run.context.previous_result().lines.*Lines);
}

constexpr auto facts = std::to_array<meta::Choice<Fact>>({
    {"system date (variable)", [](const Run&) { return date(milliseconds_now()); }},
    {"system date (fixed)", [](const Run& run) { return date(run.start); }},
    {"start date range", [](const Run& run) { return date(logged(run).range.start); }},
    {"end date range", [](const Run& run) { return date(logged(run).range.end); }},
    {"batch ID", [](const Run& run) { return integer(logged(run).batch_id); }},
    {"job start date range", job_range<&DateRange::start>},
    {"job end date range", job_range<&DateRange::end>},
    {"job batch ID", [](const Run& run) { return integer(logged(run).job_batch_id); }},

    {"yesterday start", start_of<Period::day, -1>},
    {"yesterday end", end_of<Period::day, -1>},
    {"today start", start_of<Period::day, 0>},
    {"today end", end_of<Period::day, 0>},
    {"tomorrow start", start_of<Period::day, 1>},
    {"tomorrow end", end_of<Period::day, 1>},
    {"last week start", start_of<Period::week, -1>},
    {"last week end", end_of<Period::week, -1>},
    {"last week start us", start_of<Period::week, -1>},
    {"last week end us", end_of<Period::week, -1>},
    {"last week open end", end_of<Period::week, -1, 1>},
    {"this week start", start_of<Period::week, 0>},
    {"this week end", end_of<Period::week, 0>},
    {"this week start us", start_of<Period::week, 0>},
    {"this week end us", end_of<Period::week, 0>},
    {"this week open end", end_of<Period::week, 0, 1>},
    {"next week start", start_of<Period::week, 1>},
    {"next week end", end_of<Period::week, 1>},
    {"next week start us", start_of<Period::week, 1>},
    {"next week end us", end_of<Period::week, 1>},
    {"next week open end", end_of<Period::week, 1, 1>},
    {"last month start", start_of<Period::month, -1>},
    {"last month end", end_of<Period::month, -1>},
    {"this month start", start_of<Period::month, 0>},
    {"this month end", end_of<Period::month, 0>},
    {"next month start", start_of<Period::month, 1>},
    {"next month end", end_of<Period::month, 1>},
    {"prev quarter start", start_of<Period::quarter, -1>},
    {"prev quarter end", end_of<Period::quarter, -1>},
    {"this quarter start", start_of<Period::quarter, 0>},
    {"this quarter end", end_of<Period::quarter, 0>},
    {"next quarter start", start_of<Period::quarter, 1>},
    {"next quarter end", end_of<Period::quarter, 1>},
    {"prev year start", start_of<Period::year, -1>},
    {"prev year end", end_of<Period::year, -1>},
    {"this year start", start_of<Period::year, 0>},
    {"this year end", end_of<Period::year, 0>},
    {"next year start", start_of<Period::year, 1>},
    {"next year end", end_of<Period::year, 1>},

    {"command line argument 1", argument<1>},
    {"command line argument 2", argument<2>},
    {"command line argument 3", argument<3>},
    {"command line argument 4", argument<4>},
    {"command line argument 5", argument<5>},
    {"command line argument 6", argument<6>},
    {"command line argument 7", argument<7>},
    {"command line argument 8", argument<8>},
    {"command line argument 9", argument<9>},
    {"command line argument 10", argument<10>},

    {"transformation name", [](const Run& run) { return one_text(run.definition().name()); }},
    {"transformation file name", [](const Run& run) { return one_text(run.definition().location.shown()); }},
    {"User modified", [](const Run& run) { return one_text(run.info().text_at("modified_user")); }},
    {"Date modified", date_modified},
    {"copy of step", [](const Run& run) { return integer(run.context.copy()); }},
    {"kettle version", [](const Run&) { return one_text(kettle_version); }},
    {"kettle build version", [](const Run&) { return one_text(kettle_version); }},
    {"kettle build date", kettle_build_date},

    {"Hostname", host_name},
    {"Hostname real", host_name},
    {"IP address", [](const Run&) { return one_text(machine::ip_address()); }},
    {"Current PID", [](const Run&) { return integer(machine::process_id()); }},
    {"available processors", [](const Run& run) { return integer(run.context.session().tuning().cores); }},
    {"jvm cpu time", [](const Run&) { return integer(machine::cpu_milliseconds()); }},
    {"jvm max memory", [](const Run& run) { return integer(run.memory_budget()); }},
    {"jvm total memory", memory<&machine::Memory::resident>},
    {"jvm free memory", unspent_memory},
    {"jvm available memory", unspent_memory},
    {"committed virtual memory size", memory<&machine::Memory::mapped>},
    {"total physical memory size", memory<&machine::Memory::total>},
    {"free physical memory size", memory<&machine::Memory::free>},
    {"total swap space size", memory<&machine::Memory::total_swap>},
    {"free swap space size", memory<&machine::Memory::free_swap>},

    {"previous result result",
     [](const Run&
            run) { return boolean(run.context.scope().caller() != nullptr && run.context.previous_result().success); }},
    {"previous result is stopped", [](const Run& run) { return boolean(run.context.previous_result().stopped); }},
    {"previous result nr errors", previous_number<&Result::errors>},
    {"previous result exist status", previous_number<&Result::exit_status>},
    {"previous result entry nr", previous_number<&Result::entry_number>},
    {"previous result nr files retrieved", previous_number<&Result::files_retrieved>},
    {"previous result nr lines input", previous_lines<&ResultLines::input>},
    {"previous result nr lines output", previous_lines<&ResultLines::output>},
    {"previous result nr lines read", previous_lines<&ResultLines::read>},
    {"previous result nr lines written", previous_lines<&ResultLines::written>},
    {"previous result nr lines updated", previous_lines<&ResultLines::updated>},
    {"previous result nr lines deleted", previous_lines<&ResultLines::deleted>},
    {"previous result nr lines rejeted", previous_lines<&ResultLines::rejected>},
    {"previous result nr files", [](const Run& run) { return integer(run.context.previous_result().files.size()); }},
    {"previous result nr rows", [](const Run& run) { return integer(run.context.previous_result().rows.size()); }},
    {"previous result log text", [](const Run& run) { return one_text(run.context.previous_result().log_text); }},
});

struct Item {
  std::string name;
  Fact fact = nullptr;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Name", meta::Role::new_field});
    form.choice(fact, {"type", "What it holds"}, facts);
  }
};

struct Settings {
  std::vector<Item> items;

  void declare(meta::Form& form) { form.list(items, {"fields/field", "Fields", meta::Code{"field_"}}); }
};

class SystemInfo {
 public:
  SystemInfo(const Settings& settings, StepContext& context)
      : items_(settings.items), run_{context, context.shared<Start>("SystemInfo")->time, TimeZone()} {
    for (const Item& item : items_) {
      const Type type = value_of(item)->type();
      const bool is_integer = type == Type::integer;
      context.output().add(
          context.value_options().new_field(item.name, type, is_integer ? 10 : -1, is_integer ? 0 : -1));
    }
  }

  void add_to(Batch& batch) const {
    for (const Item& item : items_) batch.add(value_of(item)->repeat(0, batch.rows));
  }

 private:
  ColumnPtr value_of(const Item& item) const { return item.fact != nullptr ? item.fact(run_) : one_text(""); }

  const std::vector<Item>& items_;
  Run run_;
};

const FieldSourceRegistration<SystemInfo, Settings> registration({
    .id = "SystemInfo",
    .label = "Get system info",
    .category = "Input",
    .summary = "Adds dates, arguments and facts about the run and the machine to each row or, with no input, makes "
               "one row of them. Weeks start on Sunday.",
});

}  // namespace
}  // namespace samovar::engine
