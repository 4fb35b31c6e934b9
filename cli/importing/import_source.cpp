#include "cli/importing/import_source.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>

#include <unistd.h>

#include "cli/importing/relocation.h"
#include "engine/catalogs/kettle_home.h"
#include "engine/files/whole_file.h"
#include "meta/error.h"
#include "meta/secret_finder.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

namespace fs = std::filesystem;

/// In a folder, anything larger that is not Kettle's is taken for data or a library.
constexpr std::size_t max_plain_bytes = std::size_t{1} << 20;
constexpr std::size_t max_export_bytes = std::size_t{512} << 20;

bool is_kettle_file(const fs::path& file) {
  const std::string ending = file.extension();
  const bool is_ascii = std::ranges::all_of(ending, [](char letter) { return letter >= ' ' && letter < 0x7f; });
  return is_ascii && ending.size() == 4 && meta::Path("name" + ending).kind() != meta::Kind::file;
}

void add_file(ImportSource& source, const fs::path& file, const meta::Path& path) {
  if (access(file.c_str(), R_OK) != 0) throw UserError("{}", std::strerror(errno));
  if (fs::file_size(file) > meta::max_document_bytes) {
    throw UserError("larger than the limit of {} MiB", meta::max_document_bytes >> 20);
  }
  source.items.push_back({path, file, [file] {
                            if (auto bytes = engine::read_whole_file(file)) return std::move(*bytes);
                            throw UserError("{} is gone", file.string());
                          }});
}

/// Empty if the file belongs in the repository.
std::string reason_to_leave_out(const fs::directory_entry& file) {
  const std::string name = file.path().filename();
  if (name.starts_with('.')) return "hidden";
  if (file.is_symlink()) return "a symbolic link";
  if (file.is_directory()) return "";
  if (!file.is_regular_file()) return "not a regular file";
  if (name == "repository.log") return "Kettle's own log";
  if (!is_kettle_file(file) && file.file_size() > max_plain_bytes) {
    return fmt::format("not a Kettle file, and over {} MiB; import it by name if it is needed", max_plain_bytes >> 20);
  }
  return "";
}

void add_folder(ImportSource& source, const fs::path& folder, const meta::Path& directory) {
  std::vector<fs::directory_entry> files{fs::directory_iterator(folder), {}};
  std::ranges::sort(files);
  if (!directory.is_root()) source.items.push_back({directory, folder});
  for (const fs::directory_entry& file : files) {
    const auto note = [&](std::vector<std::string>& list, std::string_view reason) {
      list.push_back(fmt::format("{}: {}", file.path().string(), reason));
    };
    const auto failure_list = [&]() -> auto& {
      std::error_code ignored;
      return is_kettle_file(file) || file.is_directory(ignored) ? source.invalid : source.left_out;
    };
    try {
      const std::string name = file.path().filename();
      if (const std::string reason = reason_to_leave_out(file); !reason.empty()) {
        note(source.left_out, reason);
      } else if (meta::find_invalid_utf8(name) || name.find('\\') != std::string::npos) {
        note(failure_list(), "the name is not UTF-8, or holds a backslash");
      } else if (file.is_directory()) {
        add_folder(source, file, directory / name);
      } else {
        add_file(source, file, directory / name);
      }
    } catch (const UserError& error) {
      note(failure_list(), error.what());
    } catch (const fs::filesystem_error& error) {
      note(failure_list(), error.code().message());
    }
  }
}

/// Keeps the calls among the items working below `destination`.
void relocate(ImportSource& source, const meta::Path& destination, bool is_whole_repository) {
  const auto relocation = std::make_shared<Relocation>(Relocation{destination, {}, is_whole_repository});
  for (ImportSource::Item& item : source.items) {
    if (!item.read) continue;
    meta::Path in_kettle(item.path.text().substr(destination.text().size()));
    relocation->contents.insert(in_kettle);
    item.read = [relocation, path = std::move(in_kettle), read = std::move(item.read)] {
      return relocation->apply(read(), path);
    };
  }
}

std::string as_file(std::string_view markup) {
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", markup);
}

/// Equal for elements that differ only in their indentation.
std::string outline_of(const meta::Element& element) {
  std::string outline = fmt::format("<{}>{}", element.name, element.children.empty() ? element.text : "");
  for (const meta::Element& child : element.children) outline += outline_of(child);
  return outline;
}

/// A connection, slave server or schema, as a file in `directory`.
void add_shared_object(ImportSource& source, const meta::XmlDocument& xml, const meta::Element& object,
                       const std::string& file, const meta::Path& directory, bool yields) {
  const std::string_view name = object.text_at("name");
  const std::string origin = fmt::format("{}:{} ({})", file, object.line, name);
  try {
    const std::optional<meta::Kind> kind = meta::kind_with_root_tag(object.name);
    if (!kind) throw UserError("a shared {} has no file of its own", object.name);
    if (name.empty() || name.find_first_of("/\\") != std::string_view::npos)
      throw UserError("no file can have that name");
    source.items.push_back({directory / fmt::format("{}{}", name, meta::extension_of(*kind)), origin,
                            [bytes = as_file(xml.text(object.outer))] { return bytes; }, yields});
  } catch (const UserError& error) {
    source.left_out.push_back(fmt::format("{}: {}", origin, error.what()));
  }
}

/// Kettle exports a copy of each of its repository's connections, servers and schemas in every document that has a
/// place for one.
void add_objects_of_export(ImportSource& source, const meta::XmlDocument& xml, const std::string& file,
                           const meta::Path& directory) {
  const std::vector<const meta::Element*> transformations = xml.root().find_all("transformations/transformation");
  const std::vector<const meta::Element*> jobs = xml.root().find_all("jobs/job");
  constexpr auto places = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"connection", "connection"},
      {"info/slaveservers/slaveserver", "slaveservers/slaveserver"},
      {"info/partitionschemas/partitionschema", ""},
      {"info/clusterschemas/clusterschema", ""},
  });
  for (const auto& [in_transformation, in_job] : places) {
    const std::size_t holders = transformations.size() + (in_job.empty() ? 0 : jobs.size());
    std::map<std::string, std::vector<const meta::Element*>> copies;
    const auto gather = [&](const std::vector<const meta::Element*>& documents, std::string_view path) {
      for (const meta::Element* document : documents) {
        for (const meta::Element* copy : document->find_all(path)) copies[outline_of(*copy)].push_back(copy);
      }
    };
    gather(transformations, in_transformation);
    if (!in_job.empty()) gather(jobs, in_job);
    for (const auto& [outline, same] : copies) {
      if (same.size() != holders || outline.find(meta::placeholder_prefix) != std::string::npos) continue;
      add_shared_object(source, xml, *same.front(), file, directory, true);
    }
  }
}

void add_export(ImportSource& source, const meta::XmlDocument& xml, const std::string& file,
                const meta::Path& directory) {
  for (const meta::Kind kind : {meta::Kind::transformation, meta::Kind::job}) {
    for (const meta::Element* root : xml.root().find_all(fmt::format("{0}s/{0}", meta::root_tag_of(kind)))) {
      const meta::Element* info = kind == meta::Kind::job ? root : root->find("info");
      const std::string origin = fmt::format("{}:{}", file, root->line);
      try {
        const std::string_view name = info != nullptr ? info->text_at("name") : "";
        if (name.empty()) throw UserError("the {} has no name", meta::name_of(kind));
        // Read from the root first, so that `..` cannot lead out of the destination.
        const meta::Path path(fmt::format("{}/{}{}", info->text_at("directory"), name, meta::extension_of(kind)));
        std::string bytes = as_file(xml.text(root->outer));
        source.items.push_back({directory / path.text(), fmt::format("{} ({})", origin, name),
                                [bytes = std::move(bytes)] { return bytes; }});
      } catch (const UserError& error) {
        source.invalid.push_back(fmt::format("{}: {}", origin, error.what()));
      }
    }
  }
  relocate(source, directory, false);
  add_objects_of_export(source, xml, file, directory);
}

void add_named_file(ImportSource& source, const fs::path& file, const meta::Path& destination) {
  const bool names_the_file =
      file.has_extension() &&
      meta::equal_ignoring_ascii_case(fs::path(destination.name()).extension().string(), file.extension().string());
  if (meta::equal_ignoring_ascii_case(file.extension().string(), ".xml")) {
    const meta::XmlDocument xml(engine::read_whole_file(file, max_export_bytes).value_or(""), file.string(),
                                max_export_bytes);
    if (xml.root().name == "repository") return add_export(source, xml, file, destination);
    if (xml.root().name == "sharedobjects" && !names_the_file) {
      for (const meta::Element& object : xml.root().children)
        add_shared_object(source, xml, object, file, destination, false);
      return;
    }
  }
  try {
    add_file(source, file, names_the_file ? destination : destination / file.filename().string());
  } catch (const UserError& error) {
    source.invalid.push_back(fmt::format("{}: {}", file.string(), error.what()));
  }
}

fs::path folder_of_repository(std::string_view name) {
  const std::optional<engine::KettleRepository> repository = engine::find_kettle_repository(name);
  if (!repository) throw UserError("repositories.xml has no repository called '{}'", name);
  return repository->folder(engine::startup_variables());
}

}  // namespace

ImportSource::ImportSource(const std::string& source, const meta::Path& destination) {
  constexpr std::string_view scheme = "kettle:";
  const fs::path place =
      source.starts_with(scheme) ? folder_of_repository(source.substr(scheme.size())) : fs::path(source);
  if (access(place.c_str(), R_OK) != 0) throw UserError("cannot read {}: {}", place.string(), std::strerror(errno));
  if (fs::is_directory(place)) {
    is_kettle_repository = source.starts_with(scheme) || fs::exists(place / "repository.log");
    add_folder(*this, place, destination);
    if (source.starts_with(scheme) && !destination.is_root()) relocate(*this, destination, true);
  } else if (fs::is_regular_file(place)) {
    add_named_file(*this, place, destination);
  } else {
    throw UserError("{} is neither a file nor a folder", place.string());
  }
}

}  // namespace samovar::cli
