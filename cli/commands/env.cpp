#include <algorithm>

#include "cli/program/remote.h"
#include "cli/program/table.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

std::string resource_of(const Arguments& arguments) {
  return "/environments/" + meta::percent_encoded(arguments.operand(0));
}

/// All but the environment's name.
std::vector<std::string> subjects_of(const Arguments& arguments) {
  return {arguments.operands().begin() + 1, arguments.operands().end()};
}

/// From `/sales/dwh.kdb`, or `/sales/load.ktr#dwh` for a document's own connection.
Json rule_of(const std::string& text) {
  for (std::size_t mark = text.find('#'); mark != std::string::npos; mark = text.find('#', mark + 1)) {
    const meta::Path path(text.substr(0, mark));
    if (!path.is_runnable()) continue;
    if (mark + 1 == text.size()) throw UsageError("the connection's name is missing after #");
    return Json().set_text("path", path.text()).set_text("name", text.substr(mark + 1));
  }
  return Json().set_text("path", text);
}

std::vector<Json> rules_of(const Arguments& arguments) {
  std::vector<Json> rules;
  std::ranges::transform(subjects_of(arguments), std::back_inserter(rules), rule_of);
  return rules;
}

int print_environment(const Arguments& arguments, const Json& environment) {
  if (arguments.has("json")) {
    fmt::print("{}\n", environment.dump());
    return 0;
  }
  const std::string tag = environment.text("tag");
  fmt::print("{}, version {}, runs {} of {}\n", environment.text("name"), environment.number("version"),
             tag.empty() ? "the newest revision" : "the tag " + tag, environment.text("directory"));
  print_listing(arguments, environment.objects("variables"), {}, [](const Json& variable) {
    return Row{"  set", variable.text("name"), variable.has("value") ? variable.text("value") : "(a password, sealed)"};
  });
  print_listing(arguments, environment.objects("connections"), {}, [](const Json& rule) {
    const std::string subject = rule.text("path") + (rule.has("name") ? "#" : "") + rule.text("name");
    return rule.has("with") ? Row{"  override", subject + " with " + rule.text("with")} : Row{"  allow", subject};
  });
  return 0;
}

int send_change(const Arguments& arguments, const Json& request) {
  return print_environment(arguments, connect(arguments).send("PATCH", resource_of(arguments), request));
}

int list(const Arguments& arguments) {
  const std::vector<Json> environments = connect(arguments).get("/environments").objects("environments");
  print_listing(arguments, environments, {"NAME", "DIRECTORY", "TAG", "VERSION", "TIME", "AUTHOR"},
                [](const Json& each) {
                  return Row{each.text("name"),
                             each.text("directory"),
                             each.text("tag"),
                             std::to_string(each.number("version")),
                             shown_time(each.text("time")),
                             each.text("author")};
                });
  return 0;
}

int show(const Arguments& arguments) {
  return print_environment(arguments, connect(arguments).get(resource_of(arguments)));
}

int add(const Arguments& arguments) {
  const Json request =
      Json().set_text("directory", arguments.operand(1, "/")).set_text("tag", arguments.value("follow").value_or(""));
  return print_environment(arguments, connect(arguments).send("POST", resource_of(arguments), request));
}

int remove_environment(const Arguments& arguments) {
  connect(arguments).send("DELETE", resource_of(arguments));
  fmt::print("Removed the environment {}.\n", arguments.operand(0));
  return 0;
}

int follow(const Arguments& arguments) { return send_change(arguments, Json().set_text("tag", arguments.operand(1))); }

int set(const Arguments& arguments) {
  std::vector<Json> variables;
  for (const std::string& word : subjects_of(arguments)) {
    const std::size_t equals = word.find('=');
    const std::string value = equals != std::string::npos ? word.substr(equals + 1) : read_password(word + ": ");
    variables.push_back(Json().set_text("name", word.substr(0, equals)).set_text("value", value));
  }
  return send_change(arguments, Json().set_objects("set", variables));
}

int unset(const Arguments& arguments) {
  return send_change(arguments, Json().set_texts("unset", subjects_of(arguments)));
}

int allow(const Arguments& arguments) {
  return send_change(arguments, Json().set_objects("connections", rules_of(arguments)));
}

int override_connection(const Arguments& arguments) {
  const Json rule = rule_of(arguments.operand(1)).set_text("with", arguments.operand(2));
  return send_change(arguments, Json().set_objects("connections", {rule}));
}

int forget(const Arguments& arguments) {
  return send_change(arguments, Json().set_objects("forget", rules_of(arguments)));
}

const CommandRegistration list_command({
    .name = "env list",
    .summary = "List the environments",
    .options = {json_option, repo_option},
    .run = list,
});

const CommandRegistration show_command({
    .name = "env show",
    .operands = "ENV",
    .summary = "Show an environment's tag, variables and connections",
    .options = {json_option, repo_option},
    .run = show,
});

const CommandRegistration add_command({
    .name = "env add",
    .operands = "ENV [DIRECTORY]",
    .summary = "Add an environment, for all or for one directory",
    .details = "It allows no connection until 'env allow' or 'env override' says so.\n\n"
               "  samovar env add prod --follow prod\n"
               "  kitchen -rep=team -env=prod -dir=/sales -job=nightly",
    .options = {{"follow", '\0', "TAG", "Run this tag instead of the newest revision"}, json_option, repo_option},
    .run = add,
});

const CommandRegistration remove_command({
    .name = "env remove",
    .operands = "ENV",
    .summary = "Remove an environment",
    .options = {repo_option},
    .run = remove_environment,
});

const CommandRegistration follow_command({
    .name = "env follow",
    .operands = "ENV [TAG]",
    .summary = "Have an environment run a tag or, without one, the newest revision",
    .options = {json_option, repo_option},
    .run = follow,
});

const CommandRegistration set_command({
    .name = "env set",
    .operands = "ENV NAME[=VALUE]...",
    .summary = "Set variables for the runs in an environment",
    .details =
        "A NAME alone is asked for, or read as a line of input, which keeps a password out of the shell's history.\n"
        "One that is named like a password is sealed, and shown to nothing but a run.",
    .options = {json_option, repo_option},
    .run = set,
});

const CommandRegistration unset_command({
    .name = "env unset",
    .operands = "ENV NAME...",
    .summary = "Take variables out of an environment",
    .options = {json_option, repo_option},
    .run = unset,
});

const CommandRegistration allow_command({
    .name = "env allow",
    .operands = "ENV PATH...",
    .summary = "Let the runs in an environment use connections as they are",
    .details = "PATH is a shared connection, FILE#NAME for a file's own, or a file or directory for all that it holds.",
    .options = {json_option, repo_option},
    .run = allow,
});

const CommandRegistration override_command({
    .name = "env override",
    .operands = "ENV PATH WITH",
    .summary = "Have the runs in an environment use another connection",
    .details = "PATH is a shared connection, or FILE#NAME for a file's own. WITH is a shared connection.\n\n"
               "  samovar env override dev /sales/dwh.kdb /dev/dwh.kdb",
    .options = {json_option, repo_option},
    .run = override_connection,
});

const CommandRegistration forget_command({
    .name = "env forget",
    .operands = "ENV PATH...",
    .summary = "Undo 'env allow' or 'env override'",
    .options = {json_option, repo_option},
    .run = forget,
});

}  // namespace
}  // namespace samovar::cli
