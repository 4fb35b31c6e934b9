#include "engine/scripts/host.h"

#include <array>
#include <condition_variable>
#include <cstdio>
#include <filesystem>

#include <netdb.h>
#include <unistd.h>

#include "engine/database/connection.h"
#include "engine/database/database.h"
#include "engine/database/script.h"
#include "engine/files/file_changes.h"
#include "engine/files/text_source.h"
#include "engine/modules/module.h"
#include "engine/network/network.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"
#include "engine/scripts/script_columns.h"
#include "engine/scripts/script_text.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using List = ScriptValue::List;
using Arguments = const ScriptValue&;

/// The limit on a file, a program's output or a query's rows, which a script gets in one piece.
constexpr std::size_t most_bytes = std::size_t{256} << 20;
/// However small the run's memory setting is, scripts may hold this much.
constexpr std::size_t least_memory = std::size_t{64} << 20;

/// A host function with no result.
template <typename Action>
HostFunction action(const Action& act) {
  return [act](Arguments given) {
    act(given);
    return ScriptValue();
  };
}

ScriptValue text_or_null(const std::optional<std::string>& text) { return text ? ScriptValue(*text) : ScriptValue(); }

/// Null past the outermost job.
Scope* scope_above(Scope& own, const ScriptValue& levels) {
  Scope* scope = &own;
  for (std::int64_t left = levels.whole(); left > 0 && scope != nullptr; --left) scope = scope->caller();
  return scope;
}

/// Each takes how many calls up the job or transformation is.
void add_scopes(const ScriptPlace& place, HostFunctions& functions) {
  const auto variables_above = [place](const ScriptValue& levels) -> Variables& {
    Scope* scope = scope_above(place.scope, levels);
    if (scope == nullptr) throw UserError("there is no such caller");
    return scope->variables();
  };
  functions["scope"] = [place](Arguments given) -> ScriptValue {
    const Scope* scope = scope_above(place.scope, given[0]);
    if (scope == nullptr) return {};
    const Definition& definition = scope->definition();
    List parameters;
    for (const meta::Parameter& parameter : definition.document.parameters()) parameters.emplace_back(parameter.name);
    return List{definition.document.kind() == meta::Kind::job, definition.name(), definition.location.shown(),
                parameters};
  };
  functions["variable"] = [=](Arguments given) {
    const std::string name = given[1].text();
    if (!name.starts_with("Internal.Step.")) return text_or_null(variables_above(given[0]).get(name));
    const std::string reference = fmt::format("${{{}}}", name);
    const std::string value = place.expand(reference);
    return value == reference ? ScriptValue() : value;
  };
  functions["variableNames"] = [=](Arguments given) -> ScriptValue {
    List names;
    for (const auto& variable : variables_above(given[0]).all()) names.emplace_back(variable.first);
    return names;
  };
  functions["setVariable"] = action([=](Arguments given) {
    Variables& variables = variables_above(given[0]);
    given[2].is_null() ? variables.remove(given[1].text()) : variables.set(given[1].text(), given[2].text());
  });
  functions["expand"] = [=](Arguments given) -> ScriptValue {
    return given[0].whole() == 0 ? place.expand(given[1].text()) : variables_above(given[0]).expand(given[1].text());
  };
}

void add_files(const ScriptPlace& place, HostFunctions& functions) {
  const auto name_of = [place](const ScriptValue& name) {
    return FileName::parse(name.text(), place.scope.variables());
  };
  const auto info_of = [=](const ScriptValue& name) { return inspect(name_of(name), place.session); };
  functions["inspect"] = [=](Arguments given) -> ScriptValue {
    const FileInfo file = info_of(given[0]);
    if (!file.exists) return {};
    return List{file.is_folder,        file.size,
                file.modified,         file.name.short_name(),
                file.name.extension(), file.name.parent().shown()};
  };
  functions["readFile"] = [=](Arguments given) -> ScriptValue {
    const FileName name = name_of(given[0]);
    TextSource source(open_input(name, place.session), effective_encoding(given[1].text(), place.scope.variables()));
    const std::string text = source.read_all(name.shown(), most_bytes);
    if (meta::find_invalid_utf8(text)) throw UserError("{} is not in the encoding {}", name.shown(), source.encoding());
    return text;
  };
  functions["appendToFile"] = action([=](Arguments given) {
    OutputFile file(changeable(name_of(given[0])), {.append = true});
    file.write(given[1].text());
    file.commit();
  });
  functions["setModifiedNow"] = action([=](Arguments given) {
    const std::string path = changeable(name_of(given[0])).path;
    std::error_code error;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), error);
    if (error) throw UserError("cannot touch {}: {}", path, error.message());
  });
  functions["deleteFile"] = action([=](Arguments given) { remove_file(name_of(given[0])); });
  functions["createFolder"] = action([=](Arguments given) { create_folder(changeable(name_of(given[0]))); });
  for (const auto& [name, function] : {std::pair{"copyFile", &copy_file}, {"moveFile", &move_file}}) {
    functions[name] = action([=, transfer = function](Arguments given) {
      transfer(info_of(given[0]), changeable(name_of(given[1])), place.session, place.stop);
    });
  }
}

ScriptValue output_of(const ScriptValue& words, const std::stop_token& stop) {
  ChildCommand command;
  for (const ScriptValue& word : words.list()) command.words.push_back(word.text());
  if (command.words.empty()) throw UserError("the command is empty");
  std::string output;
  run_child(command, stop, [&](ChildStream stream, Text piece) {
    if (stream == ChildStream::output) output += piece;
    if (output.size() > most_bytes) throw UserError("the output passes the limit of {} MiB", most_bytes >> 20);
  });
  return output;
}

/// The host's name, or its address. Null if it has none.
ScriptValue resolved(const std::string& host, bool as_name) {
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  // Java prefers IPv4.
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  std::array<char, NI_MAXHOST> text{};
  const int failure = getnameinfo(chosen->ai_addr, chosen->ai_addrlen, text.data(), text.size(), nullptr, 0,
                                  as_name ? NI_NAMEREQD : NI_NUMERICHOST);
  return failure == 0 ? Text(text.data()) : ScriptValue();
}

void add_machine(const ScriptPlace& place, HostFunctions& functions) {
  functions["log"] = action(
      [place](Arguments given) { place.log.write(log_level_choices.at(given[0].whole()).value, given[1].text()); });
  functions["logLevel"] = [place](Arguments) -> ScriptValue { return static_cast<int>(place.log.level()); };
  functions["print"] = action([](Arguments given) {
    std::FILE* stream = given[1].flag() ? stderr : stdout;
    const std::string text = given[0].text();
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  });
  functions["sleep"] = action([place](Arguments given) {
    constexpr std::int64_t year = 31'536'000'000;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const std::chrono::milliseconds time(std::min(given[0].whole(), year));
    std::condition_variable_any().wait_for(lock, place.stop, time, [] { return false; });
  });
  functions["environment"] = [](Arguments given) {
    const char* value = std::getenv(given[0].text().c_str());
    return value != nullptr ? Text(value) : ScriptValue();
  };
  functions["randomBytes"] = [](Arguments) -> ScriptValue {
    std::string bytes(16, '\0');
    if (getentropy(bytes.data(), bytes.size()) != 0) throw std::system_error(errno, std::generic_category());
    return ScriptValue::Bytes{bytes};
  };
  functions["run"] = [place](Arguments given) { return output_of(given[0], place.stop); };
  functions["resolve"] = [](Arguments given) { return resolved(given[0].text(), given[1].flag()); };
  functions["sendMail"] = action([place](Arguments given) {
    const std::string server = given[0].text();
    const std::size_t colon = server.ends_with(']') ? std::string::npos : server.rfind(':');
    send_mail({.sender = given[1].text(), .to = given[2].text(), .subject = given[3].text(), .text = given[4].text()},
              {server.substr(0, colon), port_number(colon == std::string::npos ? "" : server.substr(colon + 1), 25)},
              NetworkOptions::from(place.scope.variables(), place.session.repository(), place.stop));
  });
}

/// Runs queries, on connections that stay open.
class Queries {
 public:
  explicit Queries(ScriptPlace place) : place_(std::move(place)) {}

  ScriptValue operator()(Arguments given) {
    Query query(database(given[0].text()), plain_statement(given[1].text()), {}, 0);
    const Layout layout(query.fields());
    std::vector<Batch> batches;
    std::size_t bytes = 0;
    while (auto batch = query.next(layout, Tuning{}.batch_rows)) {
      bytes += batch->bytes();
      if (bytes > most_bytes) throw UserError("the query's rows pass the limit of {} MiB", most_bytes >> 20);
      batches.push_back(*std::move(batch));
    }
    return table_for_script(layout, batches);
  }

 private:
  Database& database(const std::string& name) {
    std::shared_ptr<Database>& open = databases_[name];
    if (!open && place_.shared_database) open = place_.shared_database(name);
    if (!open) {
      open = std::make_shared<Database>(find_connection(name, place_.scope, place_.session.repository()),
                                        place_.scope.variables(), place_.stop);
    }
    return *open;
  }

  ScriptPlace place_;
  std::map<std::string, std::shared_ptr<Database>> databases_;
};

}  // namespace

std::unique_ptr<Interpreter> start_interpreter(const ScriptPlace& place, HostFunctions own) {
  add_value_functions(place, own);
  add_scopes(place, own);
  add_files(place, own);
  add_machine(place, own);
  own["query"] = Queries(place);
  own["translate"] = [](Arguments given) -> ScriptValue {
    return translate_script(given[0].text(), static_cast<ScriptForm>(given[1].whole()));
  };
  own["usesName"] = [](Arguments given) -> ScriptValue { return uses_name(given[0].text(), given[1].text()); };

  static auto* const make =
      module_function<decltype(samovar_make_interpreter)>("javascript", "samovar_make_interpreter");
  std::unique_ptr<Interpreter> interpreter;
  make(std::move(own), {place.stop, std::max(place.session.tuning().memory_bytes, least_memory)}, interpreter);
  return interpreter;
}

}  // namespace samovar::engine
