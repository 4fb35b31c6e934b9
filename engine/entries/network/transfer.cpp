#include "engine/entries/network/transfer.h"

#include <set>

#include "engine/files/file_changes.h"
#include "engine/runtime/child_process.h"

namespace samovar::engine::transfer {

std::unique_ptr<FileServer> connect(const FileServerAddress& address, const EntryContext& context, int timeout) {
  auto options = NetworkOptions::from(context.variables(), context.session.repository(), context.stop.get_token());
  // Spoon asks for seconds, and Kettle counts milliseconds. Only one reading of a number makes sense.
  if (timeout > 0) options.silence_limit = std::chrono::milliseconds(timeout < 1000 ? timeout * 1000 : timeout);
  return open_file_server(address, options);
}

std::vector<std::string> chosen_names(FileServer& server, const std::string& folder, std::string_view wildcard,
                                      bool from_rows, const EntryContext& context) {
  std::set<std::string> listed;
  if (from_rows) {
    for (FileSet& set : sets_in_rows({&FileSet::source}, context)) listed.insert(std::move(set.source));
  }
  const NameFilter filter(from_rows ? "" : context.expand(wildcard));
  std::vector<std::string> names = server.list(folder);
  std::erase_if(names, [&](const std::string& name) {
    return from_rows ? !listed.contains(name) : !filter(output_as_text(name));
  });
  return names;
}

Location place_for(const std::string& name, const Location& folder) {
  require_plain_name(name);
  return path_below(folder, name);
}

void download(FileServer& server, const std::string& folder, const std::string& name, const Location& target,
              bool is_only_copy, EntryContext& context) {
  const std::unique_ptr<OutputFile> file = replacement_for(target, {});
  server.get(folder, name, [&](std::string_view bytes) { file->write(bytes); });
  file->commit();
  if (is_only_copy) make_durable(target);
  ++context.result.files_retrieved;
  context.log.detailed("Got {}", target.shown());
}

void upload(FileServer& server, const std::string& folder, const FileInfo& file, const EntryContext& context) {
  server.put(folder, file.name.short_name(), *open_store(file.name, context.session));
  context.log.detailed("Sent {}", file.name.shown());
}

std::vector<FileInfo> files_in(std::string_view folder, const EntryContext& context) {
  const FileInfo found = existing_file(context.expand(folder), context);
  if (!found.is_folder) throw UserError("{} is a file, not a folder", found.name.shown());
  return matching_files(found, NameFilter(), false, context);
}

}  // namespace samovar::engine::transfer
