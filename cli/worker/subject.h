#pragma once

#include <optional>

#include "cli/client/json.h"
#include "engine/files/archives.h"
#include "engine/files/file_changes.h"
#include "engine/files/temporary_folder.h"
#include "engine/runtime/definition.h"
#include "engine/text/hex.h"

namespace samovar::cli {

/// What a worker runs: an artifact of the repository or, from Carte's clients, a file of this machine, a posted
/// document, or a posted zip file, which is unpacked for as long as this lives.
class Subject {
 public:
  /// `source` is the run's input that says which, or empty. Throws UserError.
  const engine::Definition& load(const meta::Path& path, const Json& source, const meta::Catalog* repository) {
    engine::Location location = engine::Location::of(path);
    const std::string kind = source.text("kind");
    if (kind == "file") location = engine::Location::parse(source.text("value"));
    if (kind == "package")
      location = engine::path_below(unpack(engine::from_hex(source.text("value"))), source.text("name"));
    definition_ = kind == "document" ? std::make_unique<engine::Definition>(source.text("value"), location)
                                     : engine::load_definition(location, repository);
    if (!definition_) throw UserError("{} does not exist", location.shown());
    definition_->document.require_kind(path.kind());
    return *definition_;
  }

 private:
  engine::Location unpack(std::string bytes) {
    engine::Location folder{folder_.emplace().path()};
    const engine::ZipArchive archive(engine::store_of(std::move(bytes)), "the package");
    for (const engine::ZipArchive::Member& member : archive.members()) {
      if (member.is_folder) continue;
      engine::OutputFile file(engine::path_below(folder, member.name), {.create_folder = true});
      file.write(archive.open(member)->read_all(member.name, meta::max_document_bytes));
      file.commit();
    }
    return folder;
  }

  std::optional<engine::TemporaryFolder> folder_;
  std::unique_ptr<const engine::Definition> definition_;
};

}  // namespace samovar::cli
