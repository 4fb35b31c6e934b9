#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Which server a command talks to, and as whom.
namespace samovar::cli {

struct Access {
  std::string url;
  std::string user;
  std::optional<std::string> password;  ///< Used before the token.
  std::string token;
  std::string ca_file;      ///< Certificates to trust instead of the system's.
  std::string environment;  ///< The one that runs are in, unless they name another.
};

/// What `samovar login` keeps: a token, never a password.
struct Login {
  std::string name;
  Access access;
  bool owns_token = false;  ///< Whether the token was made for this login alone.
};

/// The newest first. Throws UserError if the file is damaged.
std::vector<Login> saved_logins();
void save_logins(const std::vector<Login>& logins);

bool is_url(std::string_view repository);

/// With the user, password, token and authorities that the environment gives, unless SAMOVAR_URL says that they are
/// for another server.
Access with_environment(Access access);

/// For a saved login's name, a URL or, if `repository` is empty, SAMOVAR_URL and then the newest login. The environment
/// has been applied. Nothing if no server is known by that name.
std::optional<Access> find_access(std::string_view repository);

}  // namespace samovar::cli
