#include <algorithm>

#include <fmt/format.h>

#include "cli/program/table.h"
#include "engine/runtime/registry.h"

namespace samovar::cli {
namespace {

using Shape = meta::Setting::Shape;

std::string values_of(const meta::Setting& setting) {
  switch (setting.shape) {
    case Shape::flag: return "Y, N";
    case Shape::integer: return "integer";
    case Shape::choice: return fmt::format("{}", fmt::join(setting.choices, ", "));
    case Shape::list: return "list";
    case Shape::tree: return "tree";
    case Shape::unsupported: return "**not supported**";
    case Shape::ignored: return "no effect";
    default: return "text";
  }
}

std::string in_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text)
    cell += std::string_view("|<\\").find(letter) != std::string_view::npos ? std::string{'\\', letter}
                                                                            : std::string{letter};
  return cell;
}

void print_settings(const std::vector<meta::Setting>& settings, const std::string& parent) {
  for (const meta::Setting& setting : settings) {
    const std::string path =
        fmt::format("{}{}{}", parent, parent.empty() || setting.about.path.empty() ? "" : "/", setting.about.path);
    // A list of bare values is one line.
    if (setting.about.path.empty() && !parent.empty()) continue;
    fmt::print("| {} | {} | {} | {} |\n", path.empty() ? "" : fmt::format("`{}`", path), in_cell(setting.about.label),
               in_cell(values_of(setting)), in_cell(setting.default_value));
    print_settings(setting.items, path);
  }
}

void print_page(const meta::NodeType& type) {
  fmt::print("\n### {}\n\n`{}`. {}\n", type.label, type.id, type.summary);
  if (const std::vector<meta::Setting> settings = type.settings(); !settings.empty()) {
    fmt::print("\n| Tag | Setting | Values | If missing |\n|---|---|---|---|\n");
    print_settings(settings, "");
  }
}

void print_reference(meta::Kind kind) {
  std::vector<const meta::NodeType*> types = engine::Registry::instance().all(kind);
  std::ranges::sort(types, {}, [](const meta::NodeType* type) { return std::pair(type->category, type->label); });
  std::string_view category;
  for (const meta::NodeType* type : types) {
    if (std::exchange(category, type->category) != type->category) {
      fmt::print("\n## {}: {}\n", kind == meta::Kind::job ? "Job entries" : "Steps", category);
    }
    print_page(*type);
  }
}

int run(const Arguments& arguments) {
  constexpr std::array kinds{meta::Kind::transformation, meta::Kind::job};
  if (arguments.has("reference")) {
    fmt::print(
        "# Steps and job entries\n\nMade from the types' declarations by `./dev docs`. A tag that is not listed "
        "changes no result.\n");
    for (const meta::Kind kind : kinds) print_reference(kind);
    return 0;
  }
  std::vector<Json> items;
  for (const meta::Kind kind : kinds) {
    for (const meta::NodeType* type : engine::Registry::instance().all(kind)) {
      items.emplace_back()
          .set_text("id", type->id)
          .set_text("in", meta::name_of(kind))
          .set_text("category", type->category)
          .set_text("name", type->label);
    }
  }
  print_listing(arguments, items, {"ID", "IN", "CATEGORY", "NAME"}, [](const Json& item) {
    return Row{item.text("id"), item.text("in"), item.text("category"), item.text("name")};
  });
  return 0;
}

const CommandRegistration registration({
    .name = "types",
    .summary = "List the steps and job entries that Samovar can run",
    .options = {{"reference", '\0', "", "Describe each with its settings, in Markdown"}, json_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
