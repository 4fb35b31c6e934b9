#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/client/client.h"
#include "cli/program/command.h"

/// What the commands that talk to a server share.
namespace samovar::cli {

inline constexpr Option repo_option{"repo", '\0', "NAME", "The server: a login's name, or a URL"};
inline constexpr Option message_option{"message", 'm', "TEXT", "Why, for the history"};
inline constexpr Option secrets_option{"with-secrets", '\0', "", "Put passwords back in place of their placeholders"};

/// To the server that `--repo`, the environment or the last login names. On a terminal, asks for what is missing.
Client connect(const Arguments& arguments);

/// From the terminal without echo, or else the next line of standard input. Throws UserError if there is none.
std::string read_password(std::string_view prompt);

/// `PATH` or `PATH@REV`. A name that itself ends like a revision is written with one more `@`.
struct Place {
  explicit Place(std::string_view text);

  Client::Query query(const Arguments& arguments) const;

  meta::Path path;
  /// At most one of these is set. The server resolves a tag: pass query() on, and take the revision from its reply.
  std::optional<std::int64_t> revision;
  std::string tag;
};

Json change(std::string_view action, const meta::Path& path);

/// With the message of `-m`, or else `default_message`. Reports the outcome.
void commit(Client& client, const Arguments& arguments, std::string_view default_message,
            const std::vector<Json>& changes);

/// Prints the reply to a commit, and its warnings on standard error.
void report_commit(const Json& reply, const Arguments& arguments);

}  // namespace samovar::cli
