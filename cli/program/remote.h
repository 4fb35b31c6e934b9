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
inline constexpr Option dangling_option{"force", 'f', "", "Commit even if a call or a connection is left dangling"};
inline constexpr Option binding_option{"connections", '\0', "CHOICE",
                                       "For a connection that differs from the shared one: shared, own or update"};

/// To the server that `--repo`, the environment or the last login names. On a terminal, asks for what is missing.
/// A working folder's server comes next after `--repo`.
Client connect(const Arguments& arguments, const std::string& folder_server = "");

/// From the terminal without echo, or else the next line of standard input. Throws UserError if there is none.
std::string read_password(std::string_view prompt);

/// `PATH` or `PATH@REV`. A name that itself ends like a revision is written with one more `@`.
struct Place {
  explicit Place(std::string_view text);

  Client::Query query(const Arguments& arguments) const;
  /// The number or the tag. Empty if there is neither.
  std::string written_revision() const { return revision ? std::to_string(*revision) : tag; }

  meta::Path path;
  /// At most one of these is set. The server resolves a tag: pass query() on, and take the revision from its reply.
  std::optional<std::int64_t> revision;
  std::string tag;
};

Json change(std::string_view action, const meta::Path& path);

/// The revision that a place names, if it names one. Asks the server about a tag.
std::optional<std::int64_t> revision_of(Client& client, const Place& place);

/// What `-m`, or else `default_message`, `--force` and `--connections` say.
Json commit_heading(const Arguments& arguments, std::string_view default_message);

/// The options that get past a refused commit, each on a new line. Empty if there are none.
std::string ways_past(const ServerError& error);

/// With that heading. Reports the outcome.
void commit(Client& client, const Arguments& arguments, std::string_view default_message,
            const std::vector<Json>& changes);

/// Prints the reply to a commit, and its warnings on standard error.
void report_commit(const Json& reply, const Arguments& arguments);

}  // namespace samovar::cli
