#include "engine/catalogs/database_catalog.h"

#include "engine/catalogs/kettle_documents.h"
#include "meta/error.h"
#include "meta/obfuscation.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

std::string file_of(const Markup& root) {
  std::string bytes = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  root.write(bytes);
  return bytes;
}

}  // namespace

DatabaseCatalog::DatabaseCatalog(const KettleRepository& repository, const Variables& variables,
                                 KettleTables::Fetch fetch, Remarks remarks)
    : connection_(repository.connection), variables_(variables), remarks_(std::move(remarks)) {
  try {
    if (connection_.empty()) throw UserError("repositories.xml lacks the connection of '{}'", repository.name);
    const auto opened = std::make_shared<KettleTables>(connection_, variables_, fetch);
    if (fetch == KettleTables::Fetch::whole_tables) whole_tables_ = opened;
    const KettleTables::Rows versions = opened->all("R_VERSION");
    if (!versions.empty()) created_ = versions.front().date("UPGRADE_DATE");
    for (const KettleRow& row : opened->all("R_USER")) {
      const std::string password = deobfuscated(fmt::format("Encrypted {}", row.text("PASSWORD")));
      users_.push_back({std::string(row.text("LOGIN")), password, row.flag("ENABLED")});
    }
    heeds_case_ = opened->heeds_case();
    objects_ = std::make_unique<KettleObjects>(*opened);
  } catch (const UserError& error) {
    throw UserError("Error connecting to the repository!\n{}", error.what());
  }
}

std::string DatabaseCatalog::deobfuscated(std::string_view password) const {
  return meta::deobfuscate(password, variables_.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or(""));
}

void DatabaseCatalog::log_in(std::string_view user, std::string_view password) const {
  const auto found = std::ranges::find_if(users_, [&](const User& known) {
    return heeds_case_ ? known.login == user : meta::name_key(known.login) == meta::name_key(user);
  });
  if (user.empty() || found == users_.end() || found->password != deobfuscated(password)) {
    throw UserError("Incorrect password or login");
  }
}

std::optional<std::vector<meta::Catalog::Entry>> DatabaseCatalog::list(const meta::Path& directory) const {
  if (!objects_->directories().contains(directory)) return std::nullopt;
  const std::string start = directory.is_root() ? "/" : directory.key() + "/";
  const auto is_inside = [&](const meta::Path& path) {
    return !path.is_root() && path.key().starts_with(start) && path.key().find('/', start.size()) == std::string::npos;
  };
  std::vector<Entry> entries;
  for (const meta::Path& path : objects_->directories()) {
    if (is_inside(path)) entries.push_back({path, true});
  }
  for (const auto& [path, object] : objects_->all()) {
    if (is_inside(path)) entries.push_back({path, false});
  }
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) { return left.path < right.path; });
  return entries;
}

std::optional<meta::Catalog::Artifact> DatabaseCatalog::read(const meta::Path& path) const {
  const KettleObjects::Object* object = objects_->find(path);
  if (object == nullptr) return std::nullopt;
  if (!path.is_runnable()) {
    return Artifact{object->path, file_of(object->markup)};
  }
  const std::lock_guard turn(mutex_);
  if (whole_tables_) return Artifact{object->path, assembled(*object)};
  if (!documents_.contains(object->path)) documents_.emplace(object->path, assembled(*object));
  return Artifact{object->path, documents_.at(object->path)};
}

std::shared_ptr<KettleTables> DatabaseCatalog::tables() const {
  if (whole_tables_) return whole_tables_;
  return std::make_shared<KettleTables>(connection_, variables_, KettleTables::Fetch::as_needed);
}

std::string DatabaseCatalog::assembled(const KettleObjects::Object& object) const try {
  const AssembledDocument document = assemble_document(object, *objects_, *tables());
  for (const std::string& remark : document.remarks) remarks_(fmt::format("{}: {}", object.path.text(), remark));
  return file_of(document.root);
} catch (const UserError& error) {
  throw UserError("{} (id {}) cannot be loaded: {}", object.path.text(), object.id, error.what());
}

std::set<std::pair<meta::Kind, KettleId>> DatabaseCatalog::orphans() const {
  const std::lock_guard turn(mutex_);
  const std::shared_ptr<KettleTables> opened = tables();
  std::set<std::pair<meta::Kind, KettleId>> found;
  const auto look = [&](meta::Kind kind, std::initializer_list<std::string_view> parts) {
    for (const std::string_view table : parts) {
      for (const KettleId id : opened->ids(table, id_column(table_of(kind)))) {
        if (objects_->find(kind, id) == nullptr) found.emplace(kind, id);
      }
    }
  };
  look(meta::Kind::transformation, {"R_STEP", "R_STEP_ATTRIBUTE"});
  look(meta::Kind::job, {"R_JOBENTRY", "R_JOBENTRY_ATTRIBUTE"});
  return found;
}

}  // namespace samovar::engine
