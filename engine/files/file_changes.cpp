#include "engine/files/file_changes.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

namespace fs = std::filesystem;

bool is_local(const FileName& name) {
  return !name.location.in_repository && name.wrapping == FileName::Wrapping::none;
}

void require_other_file(const FileInfo& source, const Location& target) {
  if (is_same_file(source.name, target)) throw UserError("{} and {} are one file", source.name.shown(), target.path);
}

void write_copy(const FileInfo& source, const Location& target, bool owner_only, const Session& session,
                const std::stop_token& stop) {
  const auto file = replacement_for(target, {.create_folder = true, .owner_only = owner_only});
  read_in_pieces(source, session, stop, [&](std::string_view piece) { file->write(piece); });
  file->commit();
}

}  // namespace

Location changeable(const FileName& name) {
  if (!is_local(name)) throw UserError("{} is in a repository or an archive, which a run cannot change", name.shown());
  return name.location;
}

Location path_below(const Location& folder, std::string_view relative) {
  if (std::ranges::count(meta::split(relative, '/'), "..") > 0 || relative.find('\0') != std::string_view::npos) {
    throw UserError("the name {:?} could lead out of {}", relative, folder.shown());
  }
  return {(fs::path(folder.path) / fs::path(relative).relative_path()).lexically_normal(), folder.in_repository};
}

bool is_same_file(const FileName& one, const Location& other) {
  std::error_code ignored;
  return is_local(one) && !other.in_repository && fs::equivalent(one.location.path, other.path, ignored);
}

void create_folder(const Location& folder) {
  std::error_code error;
  fs::create_directories(changeable({folder}).path, error);
  if (error) throw UserError("cannot create the folder {}: {}", folder.path, error.message());
}

void require_folder(const Location& folder, bool may_create) {
  std::error_code ignored;
  if (fs::is_directory(changeable({folder}).path, ignored)) return;
  if (fs::exists(folder.path, ignored)) throw UserError("{} is a file, not a folder", folder.path);
  if (!may_create) throw UserError("the folder {} does not exist", folder.path);
  create_folder(folder);
}

void remove_file(const FileName& name) {
  std::error_code error;
  fs::remove(changeable(name).path, error);
  if (error) throw UserError("cannot delete {}: {}", name.shown(), error.message());
}

void remove_folder(const FileName& name) {
  std::error_code error;
  fs::remove_all(changeable(name).path, error);
  if (error) throw UserError("cannot delete all of {}: {}", name.shown(), error.message());
}

void read_in_pieces(const FileInfo& file, const Session& session, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take) {
  if (std::error_code ignored; is_local(file.name) && fs::is_other(file.name.location.path, ignored)) {
    throw UserError("{} is a pipe or a device, not a file", file.name.shown());
  }
  const std::unique_ptr<ByteSource> bytes = open_input(file, session);
  std::string piece(std::clamp<std::int64_t>(file.size, 4 << 10, 256 << 10), '\0');
  while (const std::size_t size = bytes->read(piece.data(), piece.size())) {
    if (stop.stop_requested()) throw UserError("stopped while reading {}", file.name.shown());
    take({piece.data(), size});
  }
}

std::unique_ptr<OutputFile> replacement_for(const Location& target, OutputFile::Options options) {
  std::error_code ignored;
  if (const fs::file_status old = fs::status(changeable({target}).path, ignored); fs::exists(old)) {
    if (!fs::is_regular_file(old)) throw UserError("cannot replace {}, which is not a file", target.path);
    if (access(target.parent().path.c_str(), W_OK) != 0) {
      throw UserError("cannot replace {}: its folder is read-only", target.path);
    }
  }
  return std::make_unique<OutputFile>(target, options);
}

void make_durable(const Location& file) {
  for (const std::string& path : {file.path, file.parent().path}) {
    // A drop folder can be written to and not read.
    const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (number < 0 && errno == EACCES) continue;
    const Descriptor opened(number, path, "write");
    if (fsync(number) != 0 && errno != EINVAL) opened.fail("write");
  }
}

void copy_file(const FileInfo& source, const Location& target, const Session& session, const std::stop_token& stop) {
  require_other_file(source, target);
  write_copy(source, target, false, session, stop);
}

void move_file(const FileInfo& source, const Location& target, const Session& session, const std::stop_token& stop) {
  const std::string path = changeable(source.name).path;
  require_other_file(source, target);
  create_folder(target.parent());
  std::error_code error;
  fs::rename(path, target.path, error);
  if (!error) return;
  if (error != std::errc::cross_device_link) {
    throw UserError("cannot move {} to {}: {}", path, target.path, error.message());
  }
  write_copy(source, target, true, session, stop);
  // Not every file system keeps these.
  fs::permissions(target.path, fs::status(path).permissions(), error);
  fs::last_write_time(target.path, fs::last_write_time(path), error);
  make_durable(target);
  remove_file(source.name);
}

}  // namespace samovar::engine
