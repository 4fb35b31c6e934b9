#include <algorithm>
#include <ctime>
#include <filesystem>

#include <fmt/chrono.h>

#include "engine/files/file_changes.h"
#include "engine/files/spill_file.h"
#include "engine/jobs/entry.h"
#include "engine/network/network.h"

namespace samovar::engine {
namespace {

using meta::Role;

struct Settings {
  struct ListedHeader : Header {
    void declare(meta::Form& form) {
      form.text(name, {"header_name", "Name"});
      form.text(value, {"header_value", "Value", Role::secret});
    }
  };

  void declare(meta::Form& form) {
    form.text(url, {"url", "URL"});
    form.text(upload, {"uploadfilename", "File to post", Role::file_read});
    form.text(target, {"targetfilename", "File for the answer", Role::file_written});
    form.flag(appends, {"file_appended", "Append to it"});
    form.flag(adds_time, {"date_time_added", "Add the date and time to its name"});
    form.text(extension, {"targetfilename_extention", "Extension after those, in older files"});
    form.text(extension, {"targetfilename_extension", "Extension after those"});
    form.flag(adds_result_file, {"addfilenameresult", "Add it to the result"});
    form.flag(per_row, {"run_every_row", "Run for every result row"});
    form.text(url_field, {"url_fieldname", "Field with the URL"});
    form.text(upload_field, {"upload_fieldname", "Field with the file to post"});
    form.text(target_field, {"dest_fieldname", "Field with the file for the answer"});
    form.text(user, {"username", "User"});
    form.text(password, {"password", "Password", Role::secret});
    form.text(proxy_host, {"proxy_host", "Proxy"});
    form.text(proxy_port, {"proxy_port", "Proxy's port"});
    form.text(direct_hosts, {"non_proxy_hosts", "Hosts to reach without it"});
    form.list(headers, {"headers/header", "Headers"});
  }

  std::string url;
  std::string upload;
  std::string target;
  bool appends = false;
  bool adds_time = false;
  std::string extension;
  bool adds_result_file = true;
  bool per_row = false;
  std::string url_field = "URL";
  std::string upload_field = "UPLOAD";
  std::string target_field = "DESTINATION";
  std::string user;
  std::string password;
  std::string proxy_host;
  std::string proxy_port;
  std::string direct_hosts;
  std::vector<ListedHeader> headers;
};

/// As written: variables are replaced in a row's values too.
struct Errand {
  std::string url;
  std::string upload;
  std::string target;
};

std::vector<Errand> errands_of(const Settings& settings, const EntryContext& context) {
  if (!settings.per_row) return {{settings.url, settings.upload, settings.target}};
  std::vector<Errand> errands;
  const Layout& layout = context.result.rows.layout;
  for (const std::vector<std::string>& row : context.rows_as_text()) {
    const bool may_lack_upload =
        settings.upload_field == Settings().upload_field && !layout.find(settings.upload_field);
    const bool may_lack_target = !settings.target.empty() && !layout.find(settings.target_field);
    errands.push_back({row[layout.require(settings.url_field)],
                       may_lack_upload ? settings.upload : row[layout.require(settings.upload_field)],
                       may_lack_target ? settings.target : row[layout.require(settings.target_field)]});
  }
  return errands;
}

HttpRequest request_for(const Errand& errand, const Settings& settings, const EntryContext& context) {
  HttpRequest request{.url = context.expand(errand.url),
                      .login = {context.expand(settings.user), revealed(settings.password, context.variables())},
                      .must_succeed = true};
  if (const std::string proxy = context.expand(settings.proxy_host); !proxy.empty()) {
    request.proxy = {proxy, port_number(context.expand(settings.proxy_port), 80), request.login, false,
                     context.expand(settings.direct_hosts)};
  } else {
    request.proxy = java_proxy(request.url, context.variables());
  }
  for (const Header& header : settings.headers) {
    if (!header.value.empty()) request.headers.push_back({context.expand(header.name), context.expand(header.value)});
  }
  if (const std::string upload = context.expand(errand.upload); !upload.empty()) {
    request.method = "POST";
    request.body = open_store(FileName::parse(upload, context.variables()), context.session);
    if (find_header(request.headers, "Content-Type") == nullptr) {
      request.headers.push_back({"Content-Type", "application/x-www-form-urlencoded"});
    }
  }
  return request;
}

Location target_of(const Errand& errand, const Settings& settings, const EntryContext& context) {
  std::string name = context.expand(errand.target);
  if (name.empty()) throw UserError("no file is named for the answer");
  if (settings.adds_time) {
    name += fmt::format("_{:%Y%m%d_%H%M%S}", fmt::localtime(std::time(nullptr)));
    if (!settings.extension.empty()) name += "." + context.expand(settings.extension);
  }
  return Location::parse(name, context.variables());
}

/// What is written in place gets nothing until the answer is whole. Returns its size.
std::size_t fetch(HttpClient& client, HttpRequest request, const Location& target, bool appends) {
  std::error_code ignored;
  const bool is_in_place = appends || std::filesystem::is_other(target.path, ignored);
  require_folder(target.parent(), false);
  std::unique_ptr<OutputFile> file = is_in_place ? nullptr : replacement_for(target, {});
  SpillFile waiting;
  std::size_t size = 0;
  request.sink = [&](std::string_view bytes) {
    size += bytes.size();
    if (file) {
      file->write(bytes);
    } else {
      waiting.append(bytes);
    }
  };
  client.send(request);
  if (is_in_place) {
    constexpr std::size_t piece = std::size_t{1} << 20;
    file = std::make_unique<OutputFile>(target, OutputFile::Options{.append = true});
    for (std::size_t at = 0; at < size; at += piece) {
      file->write(waiting.read({static_cast<std::int64_t>(at), std::min(piece, size - at)}));
    }
  }
  file->commit();
  return size;
}

bool run(const Settings& settings, EntryContext& context) {
  const std::vector<Errand> errands = errands_of(settings, context);
  const auto client =
      open_http(NetworkOptions::from(context.variables(), context.session.repository(), context.stop.get_token()));
  for (const Errand& errand : errands) {
    const Location target = target_of(errand, settings, context);
    const std::size_t size = fetch(*client, request_for(errand, settings, context), target, settings.appends);
    context.log.basic("Wrote {} bytes to {}", size, target.shown());
    if (settings.adds_result_file) context.add_result_file(target);
  }
  return !errands.empty();
}

const EntryRegistration<Settings, run> registration({
    .id = "HTTP",
    .label = "HTTP",
    .category = "Network",
    .summary = "Saves what a URL gives, after posting a file if one is named. Any status but 2xx is an error.",
});

}  // namespace
}  // namespace samovar::engine
