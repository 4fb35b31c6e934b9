#include "cli/program/import_source.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include <unistd.h>

#include "engine/catalogs/kettle_home.h"
#include "engine/files/whole_file.h"
#include "meta/error.h"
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
        std::string bytes = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", xml.text(root->outer));
        source.items.push_back({directory / path.text(), fmt::format("{} ({})", origin, name),
                                [bytes = std::move(bytes)] { return bytes; }});
      } catch (const UserError& error) {
        source.invalid.push_back(fmt::format("{}: {}", origin, error.what()));
      }
    }
  }
}

void add_named_file(ImportSource& source, const fs::path& file, const meta::Path& destination) {
  if (meta::equal_ignoring_ascii_case(file.extension().string(), ".xml")) {
    const meta::XmlDocument xml(engine::read_whole_file(file, max_export_bytes).value_or(""), file.string(),
                                max_export_bytes);
    if (xml.root().name == "repository") return add_export(source, xml, file, destination);
  }
  const bool names_the_file =
      file.has_extension() &&
      meta::equal_ignoring_ascii_case(fs::path(destination.name()).extension().string(), file.extension().string());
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
  } else if (fs::is_regular_file(place)) {
    add_named_file(*this, place, destination);
  } else {
    throw UserError("{} is neither a file nor a folder", place.string());
  }
}

}  // namespace samovar::cli
