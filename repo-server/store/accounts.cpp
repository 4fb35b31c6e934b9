#include "repo-server/store/accounts.h"

#include <algorithm>
#include <ctime>
#include <tuple>

#include "auth/password.h"
#include "auth/token.h"
#include "meta/path.h"
#include "meta/text.h"
#include "repo-server/store/principals.h"
#include "repo-server/store/refusal.h"

namespace samovar::store {
namespace {

using auth::Right;

constexpr std::size_t max_token_name_bytes = 255;
constexpr std::size_t max_password_bytes = 1024;
constexpr std::int64_t day = 86'400;
constexpr std::int64_t max_lifetime = 36'500 * day;

constexpr std::string_view select_users =
    "select u.id, u.name, u.password_hash, u.created_at, g.rights from sv_principal u "
    "left join sv_grant g on g.principal_id = u.id and g.directory_id = 0 where u.kind = 'user' ";

User user_of(const Row& row) { return {row.integer(0), row.text(1), row.text(2), row.integer(3), {row.integer(4)}}; }

std::optional<User> find_user(Connection& sql, std::string_view name) {
  const Rows rows = sql.query(std::string(select_users) + "and u.name_key = ?", {Bytes{meta::name_key(name)}});
  return rows.empty() ? std::nullopt : std::optional(user_of(rows.front()));
}

Refusal no_such_user(std::string_view name) { return {Reason::not_found, "there is no user '{}'", name}; }
Refusal wrong_login() { return {Reason::unauthenticated, "wrong user name or password"}; }

void require_admin(const Caller& caller) { caller.access.require(Right::admin, meta::Path()); }

void require_not_built_in(const User& user, std::string_view what) {
  if (user.name == "admin" || user.name == "guest") throw Refusal(Reason::rejected, "{} cannot {}", user.name, what);
}

void set_rights(Connection& sql, Id user, auth::Rights rights) {
  sql.query("delete from sv_grant where principal_id = ? and directory_id = 0", {user});
  sql.query("insert into sv_grant (principal_id, directory_id, rights) values (?, 0, ?)", {user, rights.bits});
}

void set_password(Connection& sql, Id user, const std::string& hash, std::string_view kept_token) {
  sql.query("update sv_principal set password_hash = ? where id = ?", {hash, user});
  sql.query("delete from sv_token where principal_id = ? and id <> ?", {user, Bytes{kept_token}});
}

User insert_user(Transaction& transaction, const std::string& name, const std::string& hash, auth::Rights rights) {
  User user{insert_principal(transaction, "user", name), name, hash, std::time(nullptr), rights};
  transaction.sql().query("insert into sv_member (user_id, principal_id) values (?, ?)", {user.id, user.id});
  if (!hash.empty()) set_password(transaction.sql(), user.id, hash, "");
  set_rights(transaction.sql(), user.id, rights);
  return user;
}

/// Holds the user's row to the end of the transaction. False if the user or the password has changed since it was read.
bool lock_unchanged(Connection& sql, const User& user) {
  const Rows rows = sql.query(
      fmt::format("select password_hash from sv_principal where id = ?{}", sql.dialect().for_update), {user.id});
  return !rows.empty() && rows.front().text(0) == user.password_hash;
}

/// A row for each grant of the user `u`, and for each place that its directory has had.
std::string select_caller(std::string_view token_id, std::string_view from, std::string_view condition) {
  return fmt::format(
      "select u.id, u.name, {}, (select head from sv_repository where id = 1), g.rights, p.path_key, v.revision, "
      "v.until_revision from {} join sv_member m on m.user_id = u.id "
      "left join sv_grant g on g.principal_id = m.principal_id "
      "left join sv_version v on v.artifact_id = g.directory_id left join sv_place p on p.id = v.place_id where {}",
      token_id, from, condition);
}

Caller caller_of(const Rows& rows) {
  std::vector<auth::Grant> grants;
  for (const Row& row : rows) grants.push_back({row.text(5), {row.integer(4)}, row.integer(6), row.integer(7)});
  const Row& first = rows.front();
  return {first.integer(0), auth::Access(first.text(1), std::move(grants)), first.text(2), first.integer(3)};
}

}  // namespace

bool Accounts::create_first_users(const std::string& admin_password) {
  bool created = false;
  repository_.transact([&](Transaction& transaction) {
    if (find_user(transaction.sql(), "admin")) return;
    insert_user(transaction, "admin", hash(admin_password), auth::Rights::of({Right::admin}));
    insert_user(transaction, "guest", "", auth::Rights::of({Right::read}));
    created = true;
  });
  return created;
}

void Accounts::reset_password(std::string_view user, const std::string& password) {
  const std::optional<User> found = find(user);
  if (!found) throw no_such_user(user);
  const std::string hashed = hash(password);
  repository_.database().write([&](Connection& sql) {
    set_password(sql, found->id, hashed, "");
    audit(sql, Actor(), {"user.password", found->name});
  });
}

Token Accounts::log_in(std::string_view user, std::string_view password, std::string_view address,
                       const TokenRequest& request) {
  const std::optional<User> found = check_password(user, password, address);
  if (!found) throw wrong_login();
  return issue(*found, request, {found->name, address}, "login");
}

Caller Accounts::authenticate(std::string_view token) {
  static const std::string statement = select_caller("t.id", "sv_token t join sv_principal u on u.id = t.principal_id",
                                                     "t.sha256 = ? and t.expires_at > ?");
  const Rows rows = repository_.database().query(statement, {Bytes{auth::Token::hash_of(token)}, std::time(nullptr)});
  if (rows.empty()) throw Refusal(Reason::unauthenticated, "the token is unknown, expired or revoked; log in again");
  return caller_of(rows);
}

Caller Accounts::runner(Id user) {
  const Rows rows = repository_.database().query(select_caller("''", "sv_principal u", "u.id = ?"), {user});
  if (rows.empty()) throw auth::Forbidden("the user whose run this is has been removed");
  Caller caller = caller_of(rows);
  caller.access = caller.access.on_server();
  return caller;
}

std::vector<User> Accounts::users(const Caller& caller) {
  require_admin(caller);
  std::vector<User> found;
  for (const Row& row : repository_.database().query(std::string(select_users) + "order by u.name_key")) {
    found.push_back(user_of(row));
  }
  return found;
}

User Accounts::add_user(const Caller& caller, const std::string& name, const UserChange& settings) {
  require_admin(caller);
  const std::string hashed = settings.password ? hash(*settings.password) : "";
  User user;
  repository_.transact([&](Transaction& transaction) {
    user = insert_user(transaction, name, hashed, settings.rights.value_or(auth::Rights::of({Right::read})));
    audit(transaction.sql(), caller, {"user.add", name, auth::names_of(user.rights) + " on /"});
  });
  return user;
}

User Accounts::change_user(const Caller& caller, std::string_view name, const UserChange& change,
                           std::string_view address) {
  User user = find_for(caller, name);
  if (change.rights || !change.current_password) require_admin(caller);
  if (change.rights) require_not_built_in(user, "be given other rights");
  if (change.current_password && !check_password(user.name, *change.current_password, address)) {
    throw auth::Forbidden("the current password is wrong");
  }
  const std::string hashed = change.password ? hash(*change.password) : user.password_hash;
  repository_.database().write([&](Connection& sql) {
    if (!lock_unchanged(sql, user)) throw Refusal(Reason::conflict, "{} has just been changed; try again", user.name);
    if (change.password) {
      set_password(sql, user.id, hashed, caller.token_id);
      audit(sql, caller, {"user.password", user.name});
    }
    if (change.rights) {
      set_rights(sql, user.id, *change.rights);
      audit(sql, caller, {"grant.set", "/", fmt::format("{} to {}", auth::names_of(*change.rights), user.name)});
    }
  });
  user.password_hash = hashed;
  user.rights = change.rights.value_or(user.rights);
  return user;
}

void Accounts::remove_user(const Caller& caller, std::string_view name) {
  require_admin(caller);
  const User user = find_for(caller, name);
  require_not_built_in(user, "be removed");
  repository_.database().write([&](Connection& sql) {
    sql.query("delete from sv_principal where id = ?", {user.id});
    audit(sql, caller, {"user.remove", user.name});
  });
}

std::vector<Token> Accounts::tokens(const Caller& caller, std::string_view user) {
  const User owner = find_for(caller, user);
  std::vector<Token> found;
  for (const Row& row : repository_.database().query(
           "select id, name, created_at, expires_at from sv_token where principal_id = ? and expires_at > ?",
           {owner.id, std::time(nullptr)})) {
    found.push_back({row.text(0), owner.name, row.text(1), row.integer(2), row.integer(3)});
  }
  std::ranges::sort(found, {}, [](const Token& token) { return std::tie(token.created, token.id); });
  return found;
}

Token Accounts::add_token(const Caller& caller, std::string_view user, const TokenRequest& request) {
  if (request.name.empty()) throw Refusal(Reason::bad_request, "the token needs a name");
  return issue(find_for(caller, user), request, {caller.access.user(), caller.address}, "token.create");
}

void Accounts::revoke_token(const Caller& caller, std::string_view id) {
  repository_.database().write([&](Connection& sql) {
    const Rows rows = sql.query(
        "select u.id, u.name from sv_token t join sv_principal u on u.id = t.principal_id where t.id = ?", {Bytes{id}});
    if (rows.empty()) throw Refusal(Reason::not_found, "there is no token with that id");
    if (rows.front().integer(0) != caller.id) require_admin(caller);
    sql.query("delete from sv_token where id = ?", {Bytes{id}});
    audit(sql, caller,
          {id == caller.token_id ? "logout" : "token.revoke", rows.front().text(1), fmt::format("token {}", id)});
  });
}

std::optional<User> Accounts::find(std::string_view name) {
  std::optional<User> user;
  repository_.database().read([&](Connection& sql) { user = find_user(sql, name); });
  return user;
}

User Accounts::find_for(const Caller& caller, std::string_view name) {
  std::optional<User> user = find(name);
  if (!user || user->id != caller.id) require_admin(caller);
  if (!user) throw no_such_user(name);
  return *user;
}

std::optional<User> Accounts::check_password(std::string_view user, std::string_view password,
                                             std::string_view address) {
  const std::string key = meta::name_key(user);
  std::optional<User> found = find(user);
  // The throttle is asked after the wait, so that guesses sent all at once do not get past it.
  std::unique_lock hasher(next_hasher());
  if (const auto wait = throttle_.wait(key, address, std::chrono::steady_clock::now()); wait.count() > 0) {
    Refusal refusal(Reason::throttled, "too many failed logins; try again in {} s", wait.count());
    refusal.retry_after = wait;
    throw std::move(refusal);
  }
  if (!auth::verify_password(found ? found->password_hash : "", password)) {
    throttle_.failed(key, address, std::chrono::steady_clock::now());
    hasher.unlock();
    // A name that is nobody's is not kept: it may be a password, typed in the wrong place.
    const std::string name = found ? found->name : "?";
    repository_.database().write([&](Connection& sql) { audit_failed_login(sql, {name, address}); });
    return std::nullopt;
  }
  throttle_.succeeded(key, address);
  return found;
}

std::string Accounts::hash(const std::string& password) {
  require_text("a password", password, max_password_bytes);
  if (password.empty()) throw Refusal(Reason::bad_request, "a password cannot be empty");
  const std::lock_guard hasher(next_hasher());
  return auth::hash_password(password);
}

Token Accounts::issue(const User& user, const TokenRequest& request, const Actor& actor, std::string_view action) {
  require_text("a token's name", request.name, max_token_name_bytes);
  const std::int64_t lifetime = request.lifetime.value_or(day);
  if (lifetime < 1 || lifetime > max_lifetime) {
    throw Refusal(Reason::bad_request, "a token's lifetime must be from 1 to {} seconds", max_lifetime);
  }
  const auth::Token made = auth::Token::generate();
  const std::int64_t now = std::time(nullptr);
  Token token{
      made.id,  user.name, request.name, now, request.lifetime || request.name.empty() ? now + lifetime : forever,
      made.text};
  repository_.database().write([&](Connection& sql) {
    // Otherwise a login that began before a change of password would outlive it.
    if (!lock_unchanged(sql, user)) throw wrong_login();
    sql.query("delete from sv_token where principal_id = ? and expires_at <= ?", {user.id, now});
    sql.query("insert into sv_token (sha256, id, principal_id, name, created_at, expires_at) values (?,?,?,?,?,?)",
              {Bytes{auth::Token::hash_of(made.text)}, Bytes{made.id}, user.id, token.name, now, token.expires});
    audit(sql, actor, {action, user.name, meta::trimmed(fmt::format("token {} {}", token.id, token.name))});
  });
  return token;
}

}  // namespace samovar::store
