#include "repo-server/runs/schedules.h"

#include <algorithm>
#include <set>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/runs/cron.h"
#include "repo-server/store/audit.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/snapshot.h"
#include "repo-server/store/sql/inserter.h"

namespace samovar::runs {
namespace {

using auth::Right;
using store::Bytes;
using store::Caller;
using store::Reason;
using store::Refusal;

constexpr std::string_view columns =
    "id, name, artifact_id, user_id, user_name, revision, environment, log_level, time_limit, memory_limit, cron, "
    "zone, "
    "after_id, overlap, missed, retries, retry_after, late_after, mail, paused, next_at, note, secrets_id, latest_id";

constexpr std::string_view origin_prefix = "schedule ";

std::int64_t first_time(const Schedule& schedule) {
  if (schedule.cron.empty()) return store::forever;
  const std::int64_t next = Cron(schedule.cron, schedule.zone).next_after(now() / 1000) * 1000;
  return schedule.is_paused ? store::forever : next;
}

void check_settings(const Schedule& schedule, const Policy& policy) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw Refusal(Reason::bad_request, "{}", rule);
  };
  constexpr std::int64_t year = std::int64_t{366} * 86'400;
  store::require_text("the name", schedule.name, 64);
  store::require_text("the cron line", schedule.cron, 255);
  store::require_text("the time zone", schedule.zone, 255);
  store::require_text("the list of addresses", schedule.mail, 1024);
  require(!schedule.name.empty() &&
              std::ranges::none_of(schedule.name, [](unsigned char letter) { return letter <= ' ' || letter == '/'; }),
          "a schedule needs a name, without spaces or slashes");
  require(schedule.cron.empty() != (schedule.after == 0), "a schedule has either a cron line or a job to follow");
  require(schedule.overlap == "skip" || schedule.overlap == "wait" || schedule.overlap == "allow",
          "'overlap' is skip, wait or allow");
  require(schedule.missed == "run" || schedule.missed == "skip", "'missed' is run or skip");
  require(schedule.retries >= 0 && schedule.retries <= 100, "'retries' is from 0 to 100");
  require(std::min(schedule.retry_after, schedule.late_after) >= 0 &&
              std::max(schedule.retry_after, schedule.late_after) <= year,
          "'retry_after' and 'late_after' are from 0 seconds to a year");
  require(schedule.mail.empty() || policy.sends_mail,
          "this server sends no mail: an admin must start it with --mail-server");
  for (const Input& input : schedule.request.inputs) {
    require(input.kind != "webhook" || input.value->starts_with("http://") || input.value->starts_with("https://"),
            "a webhook is an http or https URL");
  }
}

/// Otherwise one success would start runs without end.
void refuse_circle(Connection& sql, const Schedule& schedule) {
  std::set<Id> seen;
  for (std::vector<Id> waiting{schedule.artifact}; !waiting.empty();) {
    const Id artifact = waiting.back();
    waiting.pop_back();
    if (artifact == schedule.after)
      throw Refusal(Reason::rejected, "the schedules would follow one another in a circle");
    for (const Schedule& next :
         select_schedules(sql, "after_id = ? and environment = ?", {artifact, schedule.request.environment})) {
      if (next.id != schedule.id && seen.insert(next.artifact).second) waiting.push_back(next.artifact);
    }
  }
}

std::optional<Schedule> schedule_named(Connection& sql, std::string_view name) {
  std::vector<Schedule> found = select_schedules(sql, "name_key = ?", {Bytes{meta::name_key(name)}});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

Schedule readable(Connection& sql, const Caller& caller, std::string_view name) {
  std::optional<Schedule> found = schedule_named(sql, name);
  if (!found || !caller.access.allows(Right::read, found->request.path))
    throw Refusal(Reason::not_found, "there is no schedule '{:.64}'", name);
  return *std::move(found);
}

ScheduleView view_of(Connection& sql, const Caller& caller, const Schedule& schedule) {
  ScheduleView view{schedule};
  if (schedule.after != 0) {
    const meta::Path after(store::last_version(sql, schedule.after).path);
    view.after = caller.access.allows(Right::read, after) ? after.text() : "?";
  }
  for (Run& run : select_runs(sql, "id = ?", {schedule.last_run})) {
    if (caller.access.in(run.revision).allows(Right::read, run.path)) view.last = std::move(run);
  }
  const std::int64_t missed = now() - grace;
  view.is_overdue =
      schedule.next_at < missed ||
      !sql.query("select id from sv_firing where schedule_id = ? and run_id = 0 and attempt = 1 and due_at < ?",
                 {schedule.id, missed})
           .empty();
  return view;
}

void delete_settings(Connection& sql, const Schedule& schedule) {
  sql.query("delete from sv_schedule where id = ?", {schedule.id});
  sql.query("delete from sv_schedule_input where schedule_id = ?", {schedule.id});
  sql.query("delete from sv_secrets where id = ?", {schedule.secrets});
}

}  // namespace

std::string origin_of(const Schedule& schedule, std::int64_t attempt) {
  return fmt::format("{}{}{}", origin_prefix, schedule.name, attempt > 1 ? fmt::format(", attempt {}", attempt) : "");
}

std::string_view schedule_of(const Run& run) {
  if (!run.origin.starts_with(origin_prefix)) return {};
  const std::string_view rest = std::string_view(run.origin).substr(origin_prefix.size());
  return rest.substr(0, rest.find(", "));
}

std::vector<Schedule> select_schedules(Connection& sql, std::string_view rest,
                                       std::initializer_list<store::Value> values) {
  const std::string statement = fmt::format(
      "select (select v.path from sv_version v where v.artifact_id = s.artifact_id order by v.revision desc limit 1), "
      "{} "
      "from sv_schedule s where {}",
      columns, rest);
  std::vector<Schedule> schedules;
  for (const store::Row& row : sql.query(statement, values)) {
    std::size_t column = 1;
    const auto text = [&] { return row.text(column++); };
    const auto number = [&] { return row.integer(column++); };
    schedules.push_back({.id = number(),
                         .name = text(),
                         .artifact = number(),
                         .user_id = number(),
                         .user = text(),
                         .request = {.path = meta::Path(row.text(0)),
                                     .revision = text(),
                                     .environment = text(),
                                     .log_level = text(),
                                     .limits = {number(), number()}},
                         .cron = text(),
                         .zone = text(),
                         .after = number(),
                         .overlap = text(),
                         .missed = text(),
                         .retries = number(),
                         .retry_after = number(),
                         .late_after = number(),
                         .mail = text(),
                         .is_paused = number() != 0,
                         .next_at = number(),
                         .note = text(),
                         .secrets = number(),
                         .last_run = number()});
  }
  return schedules;
}

std::vector<Input> read_inputs(Connection& sql, const Schedule& schedule, const auth::Keyring* keys) {
  return read_inputs(sql, "schedule", schedule.id, schedule.secrets, keys);
}

ScheduleView set_schedule(Queue& queue, const Caller& caller, Schedule schedule, const std::string& after) {
  Request& request = schedule.request;
  // It can make the server send mail and call a URL, as only an author otherwise can.
  caller.access.require(Right::write, request.path);
  const store::Snapshot head(queue.repository(), caller);
  schedule.artifact = head.find(request.path).artifact;
  if (!after.empty()) {
    if (!meta::Path(after).is_runnable()) throw Refusal(Reason::bad_request, "{} does not end in .ktr or .kjb", after);
    caller.access.require(Right::read, meta::Path(after));
    schedule.after = head.find(meta::Path(after)).artifact;
  }
  const Run trial = queue.prepare(caller, request);
  request.environment = trial.environment;
  check_settings(schedule, queue.policy());

  queue.repository().transact([&](store::Transaction& transaction) {
    Connection& sql = transaction.sql();
    const std::optional<Schedule> old = schedule_named(sql, schedule.name);
    if (old && !(caller.access.allows(Right::write, old->request.path) &&
                 caller.access.allows(Right::run, old->request.path))) {
      throw Refusal(Reason::conflict, "the name '{}' is that of a schedule which you may not change", schedule.name);
    }
    if (old) delete_settings(sql, *old);
    schedule.id = old ? old->id : transaction.new_id();
    schedule.is_paused = old && old->is_paused;
    refuse_circle(sql, schedule);
    // A time that has just come must not be lost to an edit.
    const bool keeps_time = old && old->cron == schedule.cron && old->zone == schedule.zone;
    store::Inserter row(sql, fmt::format("sv_schedule ({}, name_key)", columns));
    row.add({schedule.id,
             schedule.name,
             schedule.artifact,
             caller.id,
             caller.access.user(),
             request.revision,
             request.environment,
             trial.log_level,
             request.limits.seconds,
             request.limits.megabytes,
             schedule.cron,
             schedule.zone,
             schedule.after,
             schedule.overlap,
             schedule.missed,
             schedule.retries,
             schedule.retry_after,
             schedule.late_after,
             schedule.mail,
             static_cast<std::int64_t>(schedule.is_paused),
             keeps_time ? old->next_at : first_time(schedule),
             std::string_view(""),
             store::or_null(write_inputs(transaction, "schedule", schedule.id, request.inputs)),
             old ? old->last_run : 0,
             Bytes{meta::name_key(schedule.name)}});
    row.flush();
    store::audit(sql, caller, {"schedule.set", request.path.text(), schedule.name});
  });
  return find_schedule(queue, caller, schedule.name);
}

ScheduleView pause_schedule(Queue& queue, const Caller& caller, std::string_view name, bool is_paused) {
  queue.repository().transact([&](store::Transaction& transaction) {
    Connection& sql = transaction.sql();
    Schedule schedule = readable(sql, caller, name);
    caller.access.require(Right::run, schedule.request.path);
    if (std::exchange(schedule.is_paused, is_paused) == is_paused) return;
    sql.query("update sv_schedule set paused = ?, next_at = ? where id = ?",
              {static_cast<std::int64_t>(is_paused), first_time(schedule), schedule.id});
    sql.query("delete from sv_firing where schedule_id = ? and run_id = 0", {schedule.id});
    store::audit(sql, caller,
                 {is_paused ? "schedule.pause" : "schedule.continue", schedule.request.path.text(), schedule.name});
  });
  return find_schedule(queue, caller, name);
}

void remove_schedule(Queue& queue, const Caller& caller, std::string_view name) {
  queue.repository().transact([&](store::Transaction& transaction) {
    Connection& sql = transaction.sql();
    const Schedule schedule = readable(sql, caller, name);
    for (const Right right : {Right::run, Right::write}) caller.access.require(right, schedule.request.path);
    delete_settings(sql, schedule);
    sql.query("delete from sv_firing where schedule_id = ?", {schedule.id});
    sql.query("delete from sv_alert where schedule_id = ?", {schedule.id});
    store::audit(sql, caller, {"schedule.remove", schedule.request.path.text(), schedule.name});
  });
}

ScheduleView find_schedule(Queue& queue, const Caller& caller, std::string_view name) {
  ScheduleView view;
  queue.repository().database().read([&](Connection& sql) {
    view = view_of(sql, caller, readable(sql, caller, name));
    view.inputs = read_inputs(sql, view.schedule);
  });
  return view;
}

std::vector<ScheduleView> list_schedules(Queue& queue, const Caller& caller, const meta::Path& within) {
  std::vector<ScheduleView> views;
  queue.repository().database().read([&](Connection& sql) {
    views.clear();
    for (const Schedule& schedule : select_schedules(sql, "id > 0 order by name_key")) {
      const meta::Path& path = schedule.request.path;
      if (path.is_within(within) && caller.access.allows(Right::read, path))
        views.push_back(view_of(sql, caller, schedule));
    }
  });
  return views;
}

}  // namespace samovar::runs
