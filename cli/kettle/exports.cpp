#include "cli/kettle/exports.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/repository/export_file.h"
#include "engine/files/output_file.h"
#include "engine/files/whole_file.h"
#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

/// Folders that link to their own parent end at the limit on a path's length.
void add_directory(const meta::Catalog& repository, const meta::Path& directory, ExportFile& file) {
  for (const auto& [path, is_directory] : repository.list(directory).value_or(std::vector<meta::Catalog::Entry>())) {
    if (is_directory) {
      add_directory(repository, path, file);
    } else if (path.is_runnable()) {
      const auto artifact = repository.read(path);
      if (!artifact) throw UserError("{} is listed, but cannot be read", path.text());
      file.add(*artifact);
    }
  }
}

class Bundle {
 public:
  explicit Bundle(const meta::Catalog* repository) : repository_(repository) {}

  /// Returns the member's name.
  std::string add(const engine::Scope& scope) {
    const engine::Definition& definition = scope.definition();
    const auto [known, is_new] = names_.try_emplace(definition.location.url());
    if (!is_new) return known->second;
    const std::string& name = known->second = free_name(definition);

    std::vector<meta::Edit> edits;
    for (const meta::Call& call : meta::find_calls(definition.document, engine::Registry::instance())) {
      if (call.callee.by() == meta::Callee::By::nothing) continue;
      const auto callee = engine::load_callee(call.callee, scope.variables(), repository_);
      const std::string member = add(engine::Scope(*callee, {}, scope.variables()));
      std::vector<std::pair<std::string_view, std::string>> texts{
          {"specification_method", "filename"}, {"filename", "${Internal.Entry.Current.Directory}/" + member}};
      // Kettle prefers a name to a file whenever it has a repository.
      if (call.elements.name != nullptr) texts.emplace_back(call.elements.name->name, "");
      std::ranges::move(set_texts(*call.node->element, texts), std::back_inserter(edits));
    }
    members_[name] = definition.document.xml().edited(std::move(edits));
    return name;
  }

  const std::map<std::string, std::string>& members() const { return members_; }

 private:
  std::string free_name(const engine::Definition& definition) {
    const std::string stem = std::filesystem::path(definition.location.path).stem();
    for (int count = 1;; ++count) {
      std::string name = fmt::format("{}{}{}", stem, count > 1 ? fmt::format("_{}", count) : "",
                                     meta::extension_of(definition.document.kind()));
      if (taken_.insert(meta::name_key(name)).second) return name;
    }
  }

  const meta::Catalog* repository_;
  std::map<std::string, std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> members_;
};

}  // namespace

void export_directory(const meta::Catalog& repository, const meta::Path& directory, const std::string& file) {
  ExportFile contents;
  add_directory(repository, directory, contents);
  engine::write_whole_file(file, contents.bytes(), engine::Readers::owner);
}

std::string export_with_callees(const engine::Scope& job, const meta::Catalog* repository, const std::string& file) {
  Bundle bundle(repository);
  std::string name = bundle.add(job);
  engine::OutputFile archive({std::filesystem::absolute(file)},
                             {.compression = engine::Compression::zip, .owner_only = true});
  for (const auto& [member, bytes] : bundle.members()) {
    archive.begin_member(member);
    archive.write(bytes);
  }
  archive.commit();
  return name;
}

}  // namespace samovar::cli
