#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "engine/files/input_file.h"
#include "engine/files/output_file.h"

/// Copying, moving and deleting this machine's files. However one of these fails, the source is still there and the
/// target is the old file or the whole new one. Failures, and a stop, are UserErrors.
namespace samovar::engine {

/// Throws for what is in a repository or an archive.
Location changeable(const FileName& name);
/// Throws if `relative` has a `..` or a NUL in it.
Location path_below(const Location& folder, std::string_view relative);
bool is_same_file(const FileName& one, const Location& other);

/// With the folders above it.
void create_folder(const Location& folder);
void require_folder(const Location& folder, bool may_create);
/// A file, a link or an empty folder, if it is there.
void remove_file(const FileName& name);
/// With all that is in it. Links are removed, and not followed.
void remove_folder(const FileName& name);

/// Refuses pipes and devices, where a read could outlast a stop.
void read_in_pieces(const FileInfo& file, const Session& session, const std::stop_token& stop,
                    const std::function<void(std::string_view)>& take);
/// A file that takes the target's place on `commit`, and is never written in place.
std::unique_ptr<OutputFile> replacement_for(const Location& target, OutputFile::Options options);
/// Waits until the file is on disk, so that what it was made from can go.
void make_durable(const Location& file);

/// Both create the target's folder, and replace a file that is there.
void copy_file(const FileInfo& source, const Location& target, const Session& session, const std::stop_token& stop);
void move_file(const FileInfo& source, const Location& target, const Session& session, const std::stop_token& stop);

}  // namespace samovar::engine
