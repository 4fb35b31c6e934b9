#include "repo-server/runs/alerts.h"

#include <algorithm>

#include <Poco/Exception.h>
#include <Poco/URI.h>

#include "engine/catalogs/kettle_home.h"
#include "engine/files/byte_source.h"
#include "meta/error.h"
#include "repo-server/runs/schedules.h"
#include "repo-server/support/json_writer.h"
#include "repo-server/support/server_log.h"

namespace samovar::runs {
namespace {

constexpr std::chrono::seconds longest_call(20);
/// Longer than a call, so that no other daemon sends it meanwhile. It doubles with each attempt.
constexpr std::int64_t first_pause = 30'000;
constexpr std::int64_t most_attempts = 12;

struct Alert {
  Id id = 0;
  std::string channel;
  std::string event;
  RunId run = 0;
  std::string message;
  std::int64_t attempts = 0;
  Schedule schedule;
};

std::optional<Alert> next_alert(Connection& sql, bool sends_mail) {
  const store::Rows rows = sql.query(
      "select id, channel, event, run_id, message, attempts, schedule_id from sv_alert "
      "where not_before <= ? and channel <> ? order by id limit 1",
      {now(), std::string_view(sends_mail ? "" : "mail")});
  if (rows.empty()) return std::nullopt;
  const store::Row& row = rows.front();
  return Alert{row.integer(0),
               row.text(1),
               row.text(2),
               row.integer(3),
               row.text(4),
               row.integer(5),
               select_schedules(sql, "id = ?", {row.integer(6)}).at(0)};
}

void call_webhook(store::Repository& repository, const Alert& alert, const engine::NetworkOptions& options) {
  const Schedule& schedule = alert.schedule;
  std::vector<Input> inputs;
  repository.database().read([&](Connection& sql) { inputs = read_inputs(sql, schedule, &repository.keys()); });
  const auto webhook = std::ranges::find(inputs, "webhook", &Input::kind);
  if (webhook == inputs.end()) return;
  Json body = Json().integer("id", alert.id).text("event", alert.event).text("schedule", schedule.name);
  body.text("path", schedule.request.path.text())
      .text("text", fmt::format("Schedule {}: {}", schedule.name, alert.message));
  if (alert.run != 0) body.integer("run", alert.run);
  engine::open_http(options)->send({.url = *webhook->value,
                                    .method = "POST",
                                    .headers = {{"Content-Type", "application/json"}},
                                    .body = engine::store_of(body.line()),
                                    .must_succeed = true,
                                    .max_body_bytes = std::size_t{1} << 20});
}

}  // namespace

Postbox::Postbox(const std::string& url, std::string password, std::string from) : sender(std::move(from)) {
  Poco::URI parts;
  try {
    parts = url;
  } catch (const Poco::SyntaxException&) {
    parts.clear();
  }
  const std::string& scheme = parts.getScheme();
  if ((scheme != "smtp" && scheme != "smtp+starttls" && scheme != "smtps") || parts.getHost().empty() ||
      parts.getUserInfo().find(':') != std::string::npos) {
    throw UserError(
        "--mail-server is smtp://HOST, smtp+starttls://USER@HOST or smtps://USER@HOST, with any password in "
        "SAMOVAR_MAIL_PASSWORD");
  }
  if (sender.empty()) throw UserError("--mail-server needs --mail-from");
  server = {.host = parts.getHost(), .login = {.password = std::move(password)}};
  Poco::URI::decode(parts.getUserInfo(), server.login.user);
  if (scheme != "smtp") {
    server.tls = scheme == "smtps" ? engine::Tls::from_start : engine::Tls::upgrade;
    server.port = scheme == "smtps" ? 465 : 587;
  }
  if (parts.getSpecifiedPort() != 0) server.port = parts.getSpecifiedPort();
}

void send_alerts(store::Repository& repository, const std::optional<Postbox>& postbox, const std::stop_token& stop) {
  for (std::optional<Alert> alert; !stop.stop_requested();) {
    repository.database().read([&](Connection& sql) { alert = next_alert(sql, postbox.has_value()); });
    if (!alert) return;
    repository.transact([&](store::Transaction& transaction) {
      alert = next_alert(transaction.sql(), postbox.has_value());
      if (!alert) return;
      transaction.sql().query("update sv_alert set attempts = attempts + 1, not_before = ? where id = ?",
                              {now() + (first_pause << alert->attempts), alert->id});
    });
    if (!alert) return;

    const Schedule& schedule = alert->schedule;
    std::string failure;
    try {
      engine::NetworkOptions options = engine::NetworkOptions::from(engine::startup_variables(), nullptr, stop);
      options.call_limit = options.connect_limit = longest_call;
      if (alert->channel == "webhook") call_webhook(repository, *alert, options);
      if (alert->channel == "mail" && !schedule.mail.empty()) {
        engine::send_mail({.sender = postbox->sender,
                           .to = schedule.mail,
                           .subject = fmt::format("Samovar: {}: {}", schedule.name, alert->event),
                           .text = alert->message + "\n"},
                          postbox->server, options);
      }
    } catch (const std::runtime_error& error) {
      failure = fmt::format("An alert could not be sent by {}: {}", alert->channel, error.what());
    }
    log_event("alert",
              {{"schedule", schedule.name}, {"about", alert->event}, {"channel", alert->channel}, {"error", failure}});
    repository.transact([&](store::Transaction& transaction) {
      if (!failure.empty())
        transaction.sql().query("update sv_schedule set note = ? where id = ?", {failure, schedule.id});
      if (failure.empty() || alert->attempts + 1 >= most_attempts)
        transaction.sql().query("delete from sv_alert where id = ?", {alert->id});
    });
  }
}

}  // namespace samovar::runs
