#include "cli/client/client.h"

#include <algorithm>
#include <istream>
#include <ostream>
#include <random>
#include <thread>

#include "cli/terminal.h"
#include "meta/text.h"
#include "meta/xml.h"

namespace samovar::cli {
namespace {

constexpr int unauthenticated = 401;

std::string text_of(const Json& error) {
  std::string text = printable(error.text("message"));
  const std::vector<Json> problems = error.objects("problems");
  if (problems.size() == 1 && error.text("message").ends_with(problems.front().text("message"))) return text;
  for (const Json& problem : problems) text += "\n  " + printable(problem.text("message"));
  return text;
}

std::string target_of(std::string_view resource, const Client::Query& query = {}) {
  std::string target = fmt::format("/api/v1{}", resource);
  for (char separator = '?'; const auto& [name, value] : query) {
    target += fmt::format("{}{}={}", std::exchange(separator, '&'), name, meta::percent_encoded(value));
  }
  return target;
}

Connection::Reply accepted(Connection::Reply reply) {
  if (reply.status == 200) return reply;
  const std::string body = reply.read_all();
  const Json error = body.starts_with('{') ? Json::parse(body).object("error") : Json();
  // Such as a proxy gives while the server behind it restarts.
  if (!error.has("code") && reply.status >= 500)
    throw Unreachable("the reply has the status {}, and is not a Samovar server's", reply.status);
  if (!error.has("code")) throw UserError("the reply has the status {}, and is not a Samovar server's", reply.status);
  throw ServerError(error);
}

Json next_record(std::istream& stream) {
  std::string line;
  if (!std::getline(stream, line) || stream.eof()) throw UserError("the server's reply was cut short");
  Json record = Json::parse(line);
  if (record.has("error")) throw ServerError(record.object("error"));
  return record;
}

std::string record_bytes(std::istream& stream, std::int64_t size) {
  // Secrets that are put back can take a file past the limit on what is stored.
  if (size < 0 || size > 2 * std::int64_t{meta::max_document_bytes})
    throw UserError("the server sent too large a file");
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), size) || stream.get() != '\n') throw UserError("the server's reply was cut short");
  return bytes;
}

}  // namespace

ServerError::ServerError(const Json& error) : UserError("{}", text_of(error)), error_(error) {}

bool ServerError::has_problem(std::string_view code) const {
  return std::ranges::any_of(error_.objects("problems"),
                             [&](const Json& problem) { return problem.text("code") == code; });
}

bool finds(const std::function<void()>& request) try {
  request();
  return true;
} catch (const ServerError& error) {
  if (error.code() != "not_found") throw;
  return false;
}

void with_patience(std::chrono::seconds patience, const std::function<void()>& request) {
  for (const auto deadline = std::chrono::steady_clock::now() + patience;;) {
    try {
      return request();
    } catch (const UserError& error) {
      const auto* refusal = dynamic_cast<const ServerError*>(&error);
      const bool may_pass =
          refusal != nullptr ? refusal->code() == "unavailable" : dynamic_cast<const Unreachable*>(&error) != nullptr;
      if (!may_pass || std::chrono::steady_clock::now() >= deadline) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
}

Client::Client(Access access) : access_(std::move(access)), connection_(access_.url, access_.ca_file) {}

Client::~Client() {
  try {
    if (session_token_.empty()) return;
    connection_.send({.method = "POST", .target = target_of("/logout"), .token = session_token_, .repeatable = false});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the token lapses by itself.
  }
}

Json Client::log_in(Json request) {
  if (access_.user.empty() || !access_.password) {
    throw UserError("Incorrect password or login: {} needs a user and a password, or a token", access_.url);
  }
  request.set_text("user", access_.user).set_text("password", *access_.password);
  const Connection::Reply reply =
      connection_.send({.method = "POST", .target = target_of("/login"), .json = request.dump()});
  // Kettle's words, which scripts look for.
  if (reply.status == unauthenticated) throw UserError("Incorrect password or login");
  return Json::parse(accepted(reply).read_all());
}

Json Client::log_in_as(std::string_view token_name) { return log_in(Json().set_text("name", token_name)); }

Connection::Reply Client::exchange(Connection::Request request) {
  const bool has_password = access_.password.has_value();
  request.token = has_password ? session_token_ : access_.token;
  if (!request.token.empty()) {
    const Connection::Reply reply = connection_.send(request);
    if (reply.status != unauthenticated) return accepted(reply);
    if (!has_password) {
      throw UserError("Incorrect password or login: {} does not accept the token. Use 'samovar login' again",
                      access_.url);
    }
  }
  request.token = session_token_ = log_in({}).text("token");
  return accepted(connection_.send(request));
}

Json Client::get(std::string_view resource, const Query& query) {
  return Json::parse(exchange({.target = target_of(resource, query)}).read_all());
}

Json Client::send(std::string method, std::string_view resource, const Json& body) {
  return Json::parse(
      exchange({.method = std::move(method), .target = target_of(resource), .json = body.dump(), .repeatable = false})
          .read_all());
}

void Client::list(Query query, const std::function<void(const Json& page)>& visit, std::string_view resource) {
  while (true) {
    const Json page = get(resource, query);
    visit(page);
    if (!page.has("next")) return;
    query["after"] = page.text("next");
    query["revision"] = std::to_string(page.number("revision"));
  }
}

Client::Newest Client::newest(std::string_view resource, std::string_view member, Query query, std::size_t most) {
  constexpr std::size_t max_page = 1000;
  Newest found{.has_more = true};
  while (found.has_more && found.items.size() < most) {
    query["limit"] = std::to_string(std::min(most - found.items.size(), max_page));
    const Json page = get(resource, query);
    std::ranges::copy(page.objects(member), std::back_inserter(found.items));
    found.has_more = page.has("next");
    // The audit trail's place is a text, and the others' a number.
    query["before"] = page.text("next").empty() ? std::to_string(page.number("next")) : page.text("next");
    if (page.has("revision")) query["revision"] = std::to_string(page.number("revision"));
  }
  return found;
}

meta::Catalog::Artifact Client::content(const Query& query, std::string_view resource) {
  const Connection::Reply reply = exchange({.target = target_of(resource, query)});
  return {meta::Path(reply.path), reply.read_all()};
}

std::int64_t Client::export_records(const Query& query, const RecordSink& visit) {
  std::istream& stream = *exchange({.target = target_of("/export", query)}).body;
  const std::int64_t revision = next_record(stream).number("revision");
  for (Json record; !(record = next_record(stream)).flag("end");) {
    if (record.has("size")) {
      visit(record, record_bytes(stream, record.number("size")));
    } else {
      visit(record, std::nullopt);
    }
  }
  return revision;
}

Json Client::commit(Json heading, const std::function<void(const RecordSink&)>& write_changes) {
  // A refused token is better found now: the server need not read a long request before it says so.
  get("/head");
  std::random_device random;
  heading.set_text("id", fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random()));
  const auto write_records = [&](std::ostream& stream) {
    stream << heading.dump() << '\n';
    write_changes([&](Json record, std::optional<std::string_view> bytes) {
      if (bytes) record.set_number("size", std::ssize(*bytes));
      stream << record.dump() << '\n';
      if (bytes) stream << *bytes << '\n';
    });
    stream << Json().set_flag("end", true).dump() << '\n';
  };
  return Json::parse(
      exchange({.method = "POST", .target = target_of("/commits"), .write_records = write_records}).read_all());
}

}  // namespace samovar::cli
