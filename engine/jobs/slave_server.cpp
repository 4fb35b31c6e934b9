#include "engine/jobs/slave_server.h"

#include <algorithm>

#include "engine/files/archives.h"
#include "engine/network/network.h"
#include "engine/runtime/release_catalog.h"
#include "engine/text/base64.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// As in Kettle, the repository's goes before the job's own copy.
meta::Element find_server(const std::string& name, const EntryContext& context) {
  if (const meta::Catalog* repository = context.session.repository()) {
    if (const auto shared = repository->read(meta::Path(name + ".ksl")))
      return meta::XmlDocument(shared->bytes, shared->path.text()).root();
  }
  for (const meta::Element* server : context.job.definition().document.root().find_all("slaveservers/slaveserver")) {
    if (meta::name_key(server->text_at("name")) == meta::name_key(name)) return *server;
  }
  throw UserError("there is no slave server '{}'", name);
}

class CarteClient {
 public:
  CarteClient(const meta::Element& server, const EntryContext& context) : name_(server.text_at("name")) {
    const auto setting = [&](std::string_view tag) { return context.expand(server.text_at(tag)); };
    const bool is_secure = server.flag_at("sslMode");
    url_ = fmt::format("{}://{}:{}{}{}/kettle/", is_secure ? "https" : "http", setting("hostname"),
                       port_number(setting("port"), is_secure ? 443 : 80), setting("webAppName").empty() ? "" : "/",
                       setting("webAppName"));
    request_ = {.login = {setting("username"), revealed(server.text_at("password"), context.variables())},
                .offers_login = true,
                .proxy = {.host = setting("proxy_hostname"),
                          .port = port_number(setting("proxy_port"), 80),
                          .exceptions = setting("non_proxy_hosts")}};
    // Not stopped with the job, since it has to pass that on.
    NetworkOptions options = NetworkOptions::from(context.variables(), context.session.repository(), {});
    options.call_limit = std::chrono::minutes(1);
    http_ = open_http(options);
  }

  meta::Element ask(std::string_view service, std::string_view query, std::string body = "") {
    HttpRequest request = request_;
    request.url = fmt::format("{}{}/?xml=Y{}", url_, service, query);
    if (!body.empty()) {
      request.method = "POST";
      request.headers = {{"Content-Type", "text/xml;charset=UTF-8"}};
      request.body = store_of(std::move(body));
    }
    const HttpResponse response = http_->send(request);
    if (response.status != 200 && response.body.find("<webresult>") == std::string::npos) {
      throw UserError("the slave server '{}' answers {} with the status {}", name_, service, response.status);
    }
    meta::Element answer = meta::XmlDocument(response.body, fmt::format("the answer of '{}'", name_)).root();
    if (answer.text_at("result") == "ERROR")
      throw UserError("the slave server '{}' refuses: {}", name_, answer.text_at("message"));
    return answer;
  }

 private:
  std::string name_;
  std::string url_;
  HttpRequest request_;
  std::unique_ptr<HttpClient> http_;
};

/// With its place in the repository, from which its own calls start.
std::string markup_of(const Definition& callee) {
  const meta::Document& document = callee.document;
  const meta::Span root = document.root().outer;
  const std::size_t first = document.info().inner.begin;
  const std::string place = callee.location.in_repository ? fmt::format("<directory>{}</directory>",
                                                                        meta::escape_xml(callee.location.parent().path))
                                                          : "";
  return fmt::format("{}{}{}", document.xml().text({root.begin, first}), place, document.xml().text({first, root.end}));
}

std::string configuration_of(const Scope& callee, const Log& log) {
  const auto item = [](std::string_view kind, std::string_view name, std::string_view value) {
    return fmt::format("<{0}><name>{1}</name><value>{2}</value></{0}>", kind, meta::escape_xml(name),
                       meta::escape_xml(value));
  };
  std::string parameters;
  for (const meta::Parameter& parameter : callee.definition().document.parameters()) {
    parameters += item("parameter", parameter.name, callee.variables().get(parameter.name).value_or(""));
  }
  std::string variables;
  for (const auto& [name, value] : callee.variables().all()) {
    const bool is_of_this_machine = std::ranges::any_of(
        meta::split("Internal. SAMOVAR_ KETTLE_HOME KETTLE_PASSWORD file. java. line. os. path. user.", ' '),
        [&, &key = name](std::string_view start) { return key.starts_with(start); });
    if (!is_of_this_machine) variables += item("variable", name, value);
  }
  std::string arguments;
  for (int number = 0; const std::string& argument : callee.inputs().arguments)
    arguments += item("argument", fmt::format("{:02}", ++number), argument);
  return fmt::format(
      "<{0}_configuration>{1}<{0}_execution_configuration><exec_local>Y</exec_local><parameters>{2}</parameters>"
      "<variables>{3}</variables><arguments>{4}</arguments><log_level>{5}</log_level>"
      "</{0}_execution_configuration></{0}_configuration>",
      meta::name_of(callee.definition().document.kind()), markup_of(callee.definition()), parameters, variables,
      arguments, log_level_choices.at(static_cast<std::size_t>(log.level())).code);
}

void relay_log(std::string_view packed, const Log& log) {
  constexpr std::string_view opening = "<![CDATA[";
  const std::string bytes = from_base64(packed.substr(packed.starts_with(opening) ? opening.size() : 0));
  if (bytes.empty()) return;
  const std::string text =
      gunzipped(source_of(bytes), "the slave server's log")->read_all("the slave server's log", max_answer_bytes);
  if (!text.empty()) log.minimal("{}", meta::trimmed(text));
}

void refuse_what_cannot_travel(const Definition& callee, const EntryContext& context) {
  const auto* server = dynamic_cast<const ReleaseCatalog*>(context.session.repository());
  if (server != nullptr && !server->release().environment.empty())
    throw UserError("a run in an environment cannot use a slave server, which would not keep to it");
  for (const meta::Node& node : callee.document.nodes()) {
    if (node.type.ends_with("FromResult") || node.type.ends_with("ToResult")) {
      throw UserError("the step '{}' cannot run on a slave server: result rows and files stay on their machine",
                      node.name);
    }
  }
}

}  // namespace

void SlaveSettings::declare(meta::Form& form) {
  form.text(name, {"slave_server_name", "Run on a slave server"});
  form.flag(waits, {"wait_until_finished", "Wait for the slave server"});
  form.flag(passes_on_stop, {"follow_abort_remote", "Stop the slave server's run with this one"});
}

Result SlaveSettings::run(const Scope& callee, Result previous, const Log& log, EntryContext& context) const {
  refuse_what_cannot_travel(callee.definition(), context);
  const bool is_job = callee.definition().document.kind() == meta::Kind::job;
  CarteClient carte(find_server(context.expand(name), context), context);
  const std::string id(
      carte.ask(is_job ? "registerJob" : "registerTrans", "", configuration_of(callee, log)).text_at("id"));
  const std::string run = fmt::format("&name={}&id={}", meta::percent_encoded(callee.definition().document.name(), ""),
                                      meta::percent_encoded(id, "-"));
  carte.ask(is_job ? "startJob" : "startTrans", run);
  log.basic("Started on the slave server '{}' with the id {}", context.expand(name), id);

  previous.errors = 0;
  std::string from = "0";
  for (std::chrono::milliseconds pause(50); waits; pause = std::min(2 * pause, std::chrono::milliseconds(2000))) {
    if (!context.sleep(pause)) {
      if (passes_on_stop) carte.ask(is_job ? "stopJob" : "stopTrans", run);
      throw UserError("the job was stopped while it waited for the slave server");
    }
    const meta::Element status = carte.ask(is_job ? "jobStatus" : "transStatus",
                                           fmt::format("{}&from={}", run, meta::percent_encoded(from, "")));
    relay_log(status.text_at("logging_string"), log);
    from = status.text_at("last_log_line_nr");
    const std::string_view state = status.text_at("status_desc");
    if (!state.starts_with("Finished") && !state.starts_with("Stopped")) continue;
    // Carte calls a run that was stopped finished.
    if (state != "Finished" || status.flag_at("result/is_stopped") || !status.flag_at("result/result", true)) {
      throw UserError("on the slave server it ended as '{}' {}", state, status.text_at("error_desc"));
    }
    break;
  }
  previous.success = true;
  return previous;
}

}  // namespace samovar::engine
