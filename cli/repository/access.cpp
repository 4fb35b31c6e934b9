#include "cli/repository/access.h"

#include <algorithm>
#include <filesystem>

#include "engine/files/whole_file.h"
#include "engine/runtime/environment.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

using engine::environment;

/// Empty for an account without a home.
std::filesystem::path logins_file() {
  if (const std::string folder = environment("XDG_CONFIG_HOME"); !folder.empty()) return folder + "/samovar/logins.xml";
  if (const std::string home = environment("HOME"); !home.empty()) return home + "/.config/samovar/logins.xml";
  return {};
}

bool are_same_server(std::string_view left, std::string_view right) {
  const auto bare = [](std::string_view url) { return url.substr(0, url.find_last_not_of('/') + 1); };
  return meta::equal_ignoring_ascii_case(bare(left), bare(right));
}

}  // namespace

Access with_environment(Access access) {
  if (const std::string url = environment("SAMOVAR_URL"); !url.empty() && !are_same_server(url, access.url))
    return access;
  if (const std::string file = environment("SAMOVAR_CA_FILE"); !file.empty()) access.ca_file = file;
  if (const std::string user = environment("SAMOVAR_USER"); !user.empty() && user != access.user) {
    access.user = user;
    access.token.clear();
  }
  if (const std::string token = environment("SAMOVAR_TOKEN"); !token.empty()) {
    access.token = token;
  } else if (const std::string password = environment("SAMOVAR_PASSWORD"); !password.empty()) {
    access.password = password;
  }
  return access;
}

std::vector<Login> saved_logins() {
  const std::optional<std::string> bytes = engine::read_whole_file(logins_file());
  if (!bytes) return {};
  const meta::XmlDocument xml(*bytes, logins_file().string());
  std::vector<Login> logins;
  for (const meta::Element* login : xml.root().find_all("login")) {
    const auto text = [&](std::string_view tag) { return std::string(login->text_at(tag)); };
    logins.push_back({text("name"),
                      {.url = text("url"),
                       .user = text("user"),
                       .token = text("token"),
                       .ca_file = text("ca_file"),
                       .environment = text("environment")},
                      login->flag_at("owns_token")});
  }
  return logins;
}

void save_logins(const std::vector<Login>& logins) {
  const std::filesystem::path file = logins_file();
  if (file.empty()) throw UserError("there is nowhere to keep a login: set HOME or XDG_CONFIG_HOME");
  const auto line = [](std::string_view tag, std::string_view text) {
    return fmt::format("    <{0}>{1}</{0}>\n", tag, meta::escape_xml(text));
  };
  std::string xml = "<logins>\n";
  for (const auto& [name, access, owns_token] : logins) {
    xml += "  <login>\n" + line("name", name) + line("url", access.url) + line("user", access.user) +
           line("token", access.token) + line("ca_file", access.ca_file) + line("environment", access.environment) +
           line("owns_token", owns_token ? "Y" : "N") + "  </login>\n";
  }
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  engine::write_whole_file(file, xml + "</logins>\n", engine::Readers::owner);
}

bool is_url(std::string_view repository) { return repository.find("://") != std::string_view::npos; }

std::optional<Access> find_access(std::string_view repository) {
  const std::string wanted = repository.empty() ? environment("SAMOVAR_URL") : std::string(repository);
  const bool by_url = is_url(wanted) || (repository.empty() && !wanted.empty());
  const std::vector<Login> logins = saved_logins();
  const auto login = std::ranges::find_if(logins, [&](const Login& each) {
    if (by_url) return are_same_server(each.access.url, wanted);
    return wanted.empty() || meta::name_key(each.name) == meta::name_key(wanted);
  });
  if (login == logins.end() && !by_url) return std::nullopt;
  return with_environment(login != logins.end() ? login->access : Access{.url = wanted});
}

}  // namespace samovar::cli
