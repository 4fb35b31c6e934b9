#include "engine/files/input_file.h"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/files/archives.h"
#include "engine/files/descriptor.h"
#include "engine/files/spill_file.h"
#include "engine/runtime/release_catalog.h"
#include "engine/runtime/session.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

using Wrapping = FileName::Wrapping;

class LocalFile final : public ByteSource, public ByteStore {
 public:
  explicit LocalFile(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC), path, "open") {
    fstat(file_.number(), &status_);
  }

  std::size_t read(char* buffer, std::size_t size) override { return file_.read(buffer, size); }
  bool may_wait() const override { return !S_ISREG(status_.st_mode); }
  std::uint64_t size() const override { return status_.st_size; }
  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) const override {
    return file_.read_at(offset, buffer, size);
  }

 private:
  Descriptor file_;
  struct stat status_ {};
};

class Copy final : public ByteStore {
 public:
  explicit Copy(ByteSource& source) {
    std::string piece(std::size_t{256} << 10, '\0');
    while (const std::size_t count = source.read(piece.data(), piece.size()))
      size_ += file_.append({piece.data(), count}).size;
  }

  std::uint64_t size() const override { return size_; }
  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) const override {
    if (offset >= size_) return 0;
    return file_.read({static_cast<std::int64_t>(offset), std::min(size, size_ - offset)}).copy(buffer, size);
  }

 private:
  SpillFile file_;
  std::uint64_t size_ = 0;
};

const meta::Catalog& repository_for(const Location& location, const Session& session) {
  if (session.repository() == nullptr) throw UserError("cannot open {}: this run has no repository", location.shown());
  return *session.repository();
}

std::shared_ptr<const ZipArchive> open_zip(const FileName& file, const Session& session) {
  return std::make_shared<const ZipArchive>(open_store(file, session), file.shown());
}

FileInfo describe_member(const Location& location, const std::shared_ptr<const ZipArchive>& archive,
                         const ZipArchive::Member& member) {
  return {{location, Wrapping::zip, member.name},
          true,
          member.is_folder,
          static_cast<std::int64_t>(member.size),
          member.modified,
          archive,
          static_cast<std::size_t>(&member - archive->members().data())};
}

FileInfo inspect_member(const FileName& name, const Session& session) {
  if (!inspect({name.location}, session).exists) return {name};
  const auto archive = open_zip({name.location}, session);
  if (const ZipArchive::Member* member = archive->find(name.member))
    return describe_member(name.location, archive, *member);
  // Archives need not list their folders.
  const auto is_inside = [folder = name.member + "/"](const ZipArchive::Member& member) {
    return member.name.starts_with(folder);
  };
  const bool is_folder = name.member.empty() || std::ranges::any_of(archive->members(), is_inside);
  return {name, is_folder, is_folder};
}

void list_into(std::vector<FileInfo>& found, const Location& folder, bool with_subfolders, const Session& session) {
  const auto add = [&](const Location& location, bool may_enter) {
    found.push_back(inspect({location}, session));
    if (with_subfolders && may_enter && found.back().is_folder) list_into(found, location, true, session);
  };
  if (folder.in_repository) {
    const auto entries = repository_for(folder, session).list(meta::Path(folder.path));
    for (const meta::Catalog::Entry& entry : entries.value_or(std::vector<meta::Catalog::Entry>()))
      add(Location::of(entry.path), true);
    return;
  }
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder.path, error);
  if (error) throw UserError("cannot list {}: {}", folder.path, error.message());
  for (const std::filesystem::directory_entry& entry : entries) add({entry.path()}, !entry.is_symlink());
}

}  // namespace

FileName FileName::parse(std::string_view name, const Variables& variables) {
  const bool is_zip = name.starts_with("zip:") || name.starts_with("jar:");
  if (!is_zip && !name.starts_with("gz:")) return {Location::parse(name, variables)};
  name.remove_prefix(name.find(':') + 1);
  const std::size_t mark = std::min(name.rfind('!'), name.size());
  std::string member(is_zip ? name.substr(mark) : "");
  std::ranges::replace(member, '\\', '/');
  member.erase(member.find_last_not_of('/') + 1).erase(0, member.find_first_not_of("!/"));
  return {Location::parse(name.substr(0, mark), variables), is_zip ? Wrapping::zip : Wrapping::gzip, member};
}

std::string FileName::url() const { return wrapping == Wrapping::none ? location.url() : root_url() + member; }

std::string FileName::root_url() const {
  if (wrapping == Wrapping::none) return Location{"/", location.in_repository}.url();
  return fmt::format("{}:{}!/", wrapping == Wrapping::zip ? "zip" : "gz", location.url());
}

std::string FileName::short_name() const {
  std::string_view path = wrapping == Wrapping::zip ? member : location.path;
  if (path.ends_with('/')) path.remove_suffix(1);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string FileName::extension() const {
  const std::string name = short_name();
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos || dot == 0 ? "" : name.substr(dot + 1);
}

FileName FileName::parent() const {
  if (wrapping != Wrapping::zip || member.empty()) return {location.parent()};
  return {location, wrapping, std::filesystem::path(member).parent_path()};
}

FileInfo inspect(const FileName& name, const Session& session) {
  if (name.wrapping == Wrapping::zip) return inspect_member(name, session);
  if (name.location.in_repository) {
    const meta::Catalog& repository = repository_for(name.location, session);
    const meta::Path path(name.location.path);
    if (const auto artifact = read_as_data(repository, path)) return {name, true, false, std::ssize(artifact->bytes)};
    const bool is_folder = repository.list(path).has_value();
    return {name, is_folder, is_folder};
  }
  struct stat status {};
  if (stat(name.location.path.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return {name};
    throw UserError("cannot look at {}: {}", name.shown(), std::generic_category().message(errno));
  }
  return {name, true, S_ISDIR(status.st_mode), status.st_size,
          status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000};
}

std::vector<FileInfo> list_folder(const FileName& folder, bool with_subfolders, const Session& session) {
  std::vector<FileInfo> found;
  if (folder.wrapping != Wrapping::zip) {
    list_into(found, folder.location, with_subfolders, session);
    return found;
  }
  const auto archive = open_zip({folder.location}, session);
  const std::string prefix = folder.member.empty() ? "" : folder.member + "/";
  for (const ZipArchive::Member& member : archive->members()) {
    if (!member.name.starts_with(prefix) ||
        (!with_subfolders && member.name.find('/', prefix.size()) != std::string::npos))
      continue;
    found.push_back(describe_member(folder.location, archive, member));
  }
  return found;
}

std::vector<FileInfo> list_zip(const FileName& file, const Session& session) {
  const auto archive = open_zip(file, session);
  std::vector<FileInfo> found;
  for (const ZipArchive::Member& member : archive->members()) {
    // The Mac's archiver adds a shadow of each file.
    if (!member.is_folder && !member.name.starts_with("__MACOSX/"))
      found.push_back(describe_member(file.location, archive, member));
  }
  return found;
}

std::unique_ptr<ByteSource> open_input(const FileName& name, const Session& session) {
  const Location& location = name.location;
  if (name.wrapping == Wrapping::gzip) return gunzipped(open_input(FileName{location}, session), location.shown());
  if (name.wrapping == Wrapping::zip) {
    const auto archive = open_zip({location}, session);
    const ZipArchive::Member* member = archive->find(name.member);
    if (member == nullptr || member->is_folder) throw UserError("{} holds no file '{}'", location.shown(), name.member);
    return archive->open(*member);
  }
  if (!location.in_repository) return std::make_unique<LocalFile>(location.path);
  auto artifact = read_as_data(repository_for(location, session), meta::Path(location.path));
  if (!artifact) throw UserError("cannot open {}: the repository has no such file", location.shown());
  return source_of(std::move(artifact->bytes));
}

std::unique_ptr<ByteSource> open_input(const FileInfo& file, const Session& session) {
  return file.archive ? file.archive->open(file.archive->members()[file.member]) : open_input(file.name, session);
}

std::shared_ptr<const ByteStore> open_store(const FileName& name, const Session& session) {
  const std::shared_ptr<ByteSource> source = open_input(name, session);
  auto store = std::dynamic_pointer_cast<const ByteStore>(source);
  return store && !source->may_wait() ? store : std::make_shared<const Copy>(*source);
}

}  // namespace samovar::engine
