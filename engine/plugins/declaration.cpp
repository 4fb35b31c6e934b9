#include "engine/plugins/declaration.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include <dlfcn.h>

#include "engine/catalogs/markup.h"
#include "engine/database/database_type.h"
#include "engine/jobs/entry.h"
#include "engine/modules/module.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/environment.h"
#include "engine/runtime/listener_type.h"
#include "engine/runtime/partitioner.h"
#include "engine/runtime/step.h"
#include "engine/runtime/time_limit.h"
#include "meta/text.h"

// The writer and the reader are one build, so enumerations cross as numbers.
namespace samovar::engine {
namespace {

constexpr std::size_t max_declaration_bytes = std::size_t{1} << 20;
constexpr std::size_t max_complaint_bytes = 500;

template <typename Value>
void add_number(Markup& parent, std::string_view tag, Value value) {
  parent.add(tag, std::to_string(static_cast<int>(value)));
}

template <typename Value>
Value number_at(const meta::Element& parent, std::string_view tag) {
  return static_cast<Value>(meta::parse_integer<int>(parent.text_at(tag)).value_or(0));
}

void add_settings(Markup& parent, const std::vector<meta::Setting>& settings) {
  for (const meta::Setting& setting : settings) {
    Markup& item = parent.add("setting");
    item.add("path", setting.about.path);
    item.add("label", setting.about.label);
    item.add("code", setting.about.code);
    item.add("default", setting.default_value);
    add_number(item, "role", setting.about.role);
    add_number(item, "shape", setting.shape);
    for (const std::string_view choice : setting.choices) item.add("choice", choice);
    for (const std::string_view meaning : setting.meanings) item.add("meaning", meaning);
    add_settings(item, setting.items);
  }
}

std::vector<meta::Setting> settings_in(const meta::Element& parent) {
  std::vector<meta::Setting> settings;
  for (const meta::Element* item : parent.find_all("setting")) {
    meta::Setting& setting = settings.emplace_back();
    setting.about = {item->text_at("path"), item->text_at("label"), number_at<meta::Role>(*item, "role"),
                     meta::Code{item->text_at("code")}};
    setting.shape = number_at<meta::Setting::Shape>(*item, "shape");
    setting.default_value = item->text_at("default");
    for (const meta::Element* choice : item->find_all("choice")) setting.choices.emplace_back(choice->text);
    for (const meta::Element* meaning : item->find_all("meaning")) setting.meanings.emplace_back(meaning->text);
    setting.items = settings_in(*item);
  }
  return settings;
}

bool has_secret(const std::vector<meta::Setting>& settings) {
  return std::ranges::any_of(settings, [](const meta::Setting& setting) {
    return setting.about.role == meta::Role::secret || has_secret(setting.items);
  });
}

std::string run_probe(const std::filesystem::path& library) {
  const std::chrono::seconds limit(
      std::max(1, meta::parse_integer<int>(environment("SAMOVAR_PLUGIN_SECONDS")).value_or(10)));
  const TimeLimit patience(limit);
  std::string declaration;
  std::string complaint;
  const auto keep = [&](ChildStream stream, std::string_view piece) {
    (stream == ChildStream::output ? declaration : complaint) += piece;
    complaint.erase(0, complaint.size() - std::min(complaint.size(), max_complaint_bytes));
    if (declaration.size() > max_declaration_bytes) throw UserError("its declaration is larger than 1 MiB");
  };
  // The probe ends itself too, should this process be gone by then.
  const ChildCommand command{{engine_folder() / "plugin-probe", library, std::to_string(limit.count() + 5)}};
  const std::optional<int> status = run_child(command, patience.token(), keep);
  if (!status) throw UserError("it has not finished loading after {} s", limit.count());

  // A program that ignores SIGCHLD is given no status, which comes out as signal 0.
  constexpr int by_signal = 128;
  if (*status % by_signal == 0 && !declaration.empty()) return declaration;
  complaint = output_as_text(meta::trimmed(complaint));
  std::ranges::replace(complaint, '\n', ' ');
  if (*status > by_signal) {
    throw UserError("it crashes when loaded ({}){}{}", strsignal(*status - by_signal), complaint.empty() ? "" : ": ",
                    complaint);
  }
  throw UserError("{}", complaint.empty() ? "it ends the program when loaded" : complaint);
}

/// What the texts of a declared type point into.
struct Sources {
  meta::XmlDocument declaration;
  std::string category;
};

meta::NodeType common_part(const std::shared_ptr<const Sources>& sources, const Manifest& manifest) {
  const meta::Element& root = sources->declaration.root();
  // `none` is also what a type has that says nothing.
  const auto effect = number_at<meta::Effect>(root, "effect");
  return {.id = root.text_at("id"),
          .label = root.text_at(root.text_at("label").empty() ? "id" : "label"),
          .category = sources->category,
          .summary = root.text_at("summary"),
          .calls = root.find("calls") != nullptr ? std::optional(number_at<meta::Kind>(root, "calls")) : std::nullopt,
          .effect = effect == meta::Effect::none && !manifest.has_no_effect ? meta::Effect::other : effect,
          .settings = [sources] { return settings_in(sources->declaration.root()); }};
}

/// Whatever is to run it finds nothing to run, and no fault.
template <typename Made>
Made read_nothing(const meta::Element& /*element*/, std::vector<meta::SettingProblem>& /*problems*/) {
  return {};
}

}  // namespace

Registry::Registered load_plugin_library(const std::filesystem::path& library) {
  const std::vector<Registry::Registered> added = Registry::intercept([&] {
    if (dlopen(library.c_str(), RTLD_NOW) != nullptr) return;
    const std::string_view cause = dlerror();
    if (cause.starts_with("libsamovar_")) throw UserError("it was built for another version of Samovar ({})", cause);
    throw UserError("{}", cause);
  });
  if (added.size() != 1) throw UserError("its library registers {} types, and must register one", added.size());
  return added.front();
}

std::string write_declaration(const Registry::Registered& registered) {
  const auto& [kind, type] = registered;
  Markup root{"type"};
  root.add("kind", name_of(kind));
  root.add("id", type->id);
  root.add("label", type->label);
  root.add("category", type->category);
  root.add("summary", type->summary);
  if (type->calls) add_number(root, "calls", *type->calls);
  add_number(root, "effect", type->effect);
  if (type->settings) add_settings(root, type->settings());
  if (kind == Extension::entry) {
    add_number(root, "evaluates", static_cast<const EntryType*>(type)->traits.evaluates);
  } else if (kind == Extension::database) {
    add_number(root, "family", static_cast<const DatabaseType*>(type)->traits.family);
    add_number(root, "port", static_cast<const DatabaseType*>(type)->traits.port);
  }
  std::string text;
  root.write(text);
  return text;
}

std::shared_ptr<const meta::NodeType> probe_plugin(const Manifest& manifest) {
  const auto sources = std::make_shared<Sources>(Sources{{run_probe(manifest.library), "its declaration"}});
  const meta::Element& root = sources->declaration.root();
  const Extension kind = manifest.kind.value_or(Extension::step);
  if (root.text_at("kind") != name_of(kind) || meta::name_key(root.text_at("id")) != meta::name_key(manifest.id)) {
    throw UserError("its library registers the {} '{}', and its manifest names the {} '{}'", root.text_at("kind"),
                    root.text_at("id"), name_of(kind), manifest.id);
  }
  for (const std::string_view category : {std::string_view(manifest.category), root.text_at("category"), {"Plugins"}}) {
    if (sources->category.empty()) sources->category = category;
  }

  const meta::NodeType about = common_part(sources, manifest);
  switch (kind) {
    case Extension::step: return std::make_shared<StepType>(StepType{about, read_nothing<StepType::Maker>});
    case Extension::entry:
      return std::make_shared<EntryType>(
          EntryType{about, {.evaluates = number_at<bool>(root, "evaluates")}, read_nothing<EntryType::Action>});
    case Extension::database:
      return std::make_shared<DatabaseType>(
          DatabaseType{about, {number_at<SqlFamily>(root, "family"), number_at<int>(root, "port")}});
    case Extension::partitioner:
      if (has_secret(about.settings())) throw UserError("a partitioner's setting cannot be secret");
      return std::make_shared<PartitionerType>(PartitionerType{about, read_nothing<PartitionerType::Maker>});
    default: return std::make_shared<ListenerType>(ListenerType{about});
  }
}

}  // namespace samovar::engine
