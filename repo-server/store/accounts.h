#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "auth/throttle.h"
#include "repo-server/store/audit.h"

namespace samovar::store {

struct User {
  Id id = 0;
  std::string name;
  std::string password_hash;  ///< Empty if the user cannot log in.
  std::int64_t created = 0;
  auth::Rights rights;  ///< On the root.
};

struct Token {
  std::string id;
  std::string user;
  std::string name;
  std::int64_t created = 0;
  std::int64_t expires = forever;
  std::string text;  ///< Known only when the token is made.
};

/// Without a name and a lifetime, a token lasts a day; with only a name, until it is revoked.
struct TokenRequest {
  std::string name;
  std::optional<std::int64_t> lifetime;  ///< Seconds.
};

struct UserChange {
  std::optional<std::string> password;
  std::optional<std::string> current_password;
  std::optional<auth::Rights> rights;
};

/// Users, their passwords and their tokens. Names match as paths do. Methods throw a Refusal or Forbidden. Thread-safe.
class Accounts {
 public:
  explicit Accounts(Repository& repository) : repository_(repository) {}

  /// Makes `admin` and `guest`, and returns true, unless they exist.
  bool create_first_users(const std::string& admin_password);
  /// For whoever has the database itself, and so needs no right. Revokes the user's tokens.
  void reset_password(std::string_view user, const std::string& password);

  /// `address` is the client's, by which failures are counted.
  Token log_in(std::string_view user, std::string_view password, std::string_view address, const TokenRequest& request);
  /// Asks the database every time, so that a revocation holds at once in every daemon.
  Caller authenticate(std::string_view token);

  /// The user as their runs on the server act, with the rights that they have now.
  Caller runner(Id user);

  std::vector<User> users(const Caller& caller);
  User add_user(const Caller& caller, const std::string& name, const UserChange& settings);
  User change_user(const Caller& caller, std::string_view name, const UserChange& change, std::string_view address);
  void remove_user(const Caller& caller, std::string_view name);

  std::vector<Token> tokens(const Caller& caller, std::string_view user);
  Token add_token(const Caller& caller, std::string_view user, const TokenRequest& request);
  void revoke_token(const Caller& caller, std::string_view id);

 private:
  std::optional<User> find(std::string_view name);
  /// The caller themself or, for an admin, anyone.
  User find_for(const Caller& caller, std::string_view name);
  std::optional<User> check_password(std::string_view user, std::string_view password, std::string_view address);
  std::string hash(const std::string& password);
  std::mutex& next_hasher() { return hashers_[turn_++ % hashers_.size()]; }
  Token issue(const User& user, const TokenRequest& request, const Actor& actor, std::string_view action);

  Repository& repository_;
  auth::LoginThrottle throttle_;
  /// A hash takes 19 MiB, so only this many are computed at once.
  std::array<std::mutex, 4> hashers_;
  std::atomic<std::size_t> turn_ = 0;
};

}  // namespace samovar::store
