#include "engine/plugins/manifest.h"

#include <algorithm>

#include <fcntl.h>

#include "engine/files/descriptor.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/version.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_manifest_bytes = std::size_t{1} << 20;
constexpr std::size_t max_icon_bytes = std::size_t{64} << 10;

/// The release without its last number.
std::string_view interface_version() { return samovar_version().substr(0, samovar_version().rfind('.')); }

/// A plugin is part of the installation, and so is read even where the machine's files are hidden from documents.
std::string required_file(const fs::path& file, std::size_t max_bytes) {
  const std::string name = file.filename();
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw UserError("it has no file {} ({})", name, error.message());
  if (size > max_bytes) throw UserError("its {} is larger than {} KiB", name, max_bytes >> 10);
  std::string bytes(size, '\0');
  bytes.resize(Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC), name, "read").read_at(0, bytes.data(), size));
  return bytes;
}

void read_translations(const meta::Element& root, Manifest& manifest) {
  const auto attribute = [](const meta::Element& element, std::string_view name) {
    if (const std::string* value = element.attribute(name)) return *value;
    throw UserError("{}:{}: <{}> lacks the attribute '{}'", Manifest::file_name, element.line, element.name, name);
  };
  for (const meta::Element* language : root.find_all("translations")) {
    auto& texts = manifest.translations[attribute(*language, "language")];
    for (const meta::Element* text : language->find_all("text"))
      texts[attribute(*text, "for")] = meta::trimmed(text->text);
  }
}

void fill(Manifest& manifest) {
  const meta::XmlDocument xml(required_file(manifest.folder / Manifest::file_name, max_manifest_bytes),
                              Manifest::file_name);
  const meta::Element& root = xml.root();
  if (root.attribute("classname") != nullptr) throw UserError("it is a Java plugin for Kettle");
  const auto text = [&](std::string_view tag) { return std::string(meta::trimmed(root.text_at(tag))); };
  const auto required = [&](std::string_view tag) {
    if (text(tag).empty()) throw UserError("{} lacks <{}>", Manifest::file_name, tag);
    return text(tag);
  };

  manifest.id = required("id");
  const auto* kind = std::ranges::find(extension_names, required("kind"));
  if (kind == extension_names.end())
    throw UserError("its <kind> is '{}', and must be step, entry, database, partitioner or listener", text("kind"));
  manifest.kind = static_cast<Extension>(kind - extension_names.begin());
  if (required("interface") != interface_version()) {
    throw UserError("it was built for the interface {}, and this Samovar has {}: build it again", text("interface"),
                    interface_version());
  }
  manifest.library = manifest.folder / required("library");
  manifest.category = text("category");
  manifest.has_no_effect = text("effect") == "none";
  if (!manifest.has_no_effect && !text("effect").empty())
    throw UserError("its <effect> is '{}', and must be none or left out", text("effect"));
  read_translations(root, manifest);
  if (text("icon").empty()) return;
  manifest.icon_file = manifest.folder / text("icon");
  manifest.icon = required_file(manifest.icon_file, max_icon_bytes);
  if (manifest.icon.find("<svg") == std::string::npos) throw UserError("its icon is not SVG");
}

}  // namespace

Manifest Manifest::read(const fs::path& folder) {
  Manifest manifest{folder};
  try {
    fill(manifest);
  } catch (const UserError& error) {
    manifest.fault = output_as_text(error.what());
  }
  return manifest;
}

std::string Manifest::shown_folder() const { return output_as_text(folder.native()); }

}  // namespace samovar::engine
