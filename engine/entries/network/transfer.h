#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/jobs/file_sets.h"
#include "engine/network/network.h"

/// What the FTP and SFTP entries have in common. Failures are UserErrors.
namespace samovar::engine::transfer {

/// `timeout` is FTP's setting, or 0 for the usual limit.
std::unique_ptr<FileServer> connect(const FileServerAddress& address, const EntryContext& context, int timeout = 0);

/// The remote files that the first field of a result row names, or else that match the wildcard.
std::vector<std::string> chosen_names(FileServer& server, const std::string& folder, std::string_view wildcard,
                                      bool from_rows, const EntryContext& context);
/// Where a remote file goes. Throws for a name that would lead out of the folder.
Location place_for(const std::string& name, const Location& folder);
/// `is_only_copy` is for a file that is about to leave the server.
void download(FileServer& server, const std::string& folder, const std::string& name, const Location& target,
              bool is_only_copy, EntryContext& context);

/// `folder` is the setting that names a local one.
std::vector<FileInfo> files_in(std::string_view folder, const EntryContext& context);
void upload(FileServer& server, const std::string& folder, const FileInfo& file, const EntryContext& context);

}  // namespace samovar::engine::transfer
