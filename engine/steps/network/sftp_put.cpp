#include <map>

#include "engine/files/file_changes.h"
#include "engine/network/sftp_settings.h"
#include "engine/runtime/session.h"
#include "engine/steps/row_action.h"

namespace samovar::engine {
namespace {

using Afterwards = SftpUploadSettings::Afterwards;

struct Settings : SftpUploadSettings {
  void declare(meta::Form& form) {
    declare_upload(form);
    form.text(source_field, {"sourceFileFieldName", "Field with the file", meta::Role::field});
    form.flag(source_is_content, {"inputIsStream", "That field is the content itself"});
    form.text(folder_field, {"remoteDirectoryFieldName", "Field with the remote folder", meta::Role::field});
    form.text(name_field, {"remoteFilenameFieldName", "Field with the remote name", meta::Role::field});
    form.text(destination_field,
              {"destinationfolderFieldName", "Field with the folder to move it to", meta::Role::field});
    if (source_is_content) return;
    if (afterwards == Afterwards::remove)
      form.differs("aftersftpput", "a file that was sent is deleted; Kettle 8.1 leaves it");
    if (!name_field.empty())
      form.differs("remoteFilenameFieldName", "the file gets this name; Kettle 8.1 keeps its own");
  }

  std::string source_field;
  bool source_is_content = false;
  std::string folder_field;
  std::string name_field;
  std::string destination_field;
};

class SftpPut final : public RowAction {
 public:
  SftpPut(const Settings& settings, StepContext& context)
      : RowAction("SFTPPUT001"),
        settings_(settings),
        context_(context),
        source_(RowValue::required(context.expand(settings.source_field), "the file", context)),
        folder_(RowValue::required(context.expand(settings.folder_field), "the remote folder", context)),
        name_(context.expand(settings.name_field), context) {
    if (settings.source_is_content) {
      if (!name_.is_named()) throw UserError("no field is named for the remote name");
    } else if (settings.afterwards == Afterwards::move) {
      destination_ = RowValue::required(context.expand(settings.destination_field), "the folder to move to", context);
    }
  }

 private:
  void act(Batch& row) override {
    if (settings_.source_is_content) {
      put(folder_(row), name_(row), *store_of(source_(row)));
      return;
    }
    const FileInfo file = inspect(FileName::parse(source_(row), context_.variables()), context_.session());
    if (!file.exists || file.is_folder) throw UserError("{} is not a file", file.name.shown());
    Location destination;
    if (destination_.is_named()) {
      destination = Location::parse(destination_(row), context_.variables());
      require_folder(destination, settings_.creates_destination);
    }
    const std::string folder = folder_(row);
    std::string name = name_(row);
    if (name.empty()) name = file.name.short_name();
    if (settings_.afterwards != Afterwards::keep) refuse_namesake(remote_path(folder, name), file.name.shown());
    put(folder, name, *open_store(file.name, context_.session()));
    if (settings_.afterwards == Afterwards::remove) {
      remove_file(file.name);
    } else if (settings_.afterwards == Afterwards::move) {
      move_file(file, path_below(destination, file.name.short_name()), context_.session(), context_.stop_token());
    } else if (settings_.adds_result_files) {
      context_.add_result_file(file.name.location);
    }
  }

  /// It would replace a file on the server that has left its own folder.
  void refuse_namesake(const std::string& remote, const std::string& source) {
    const std::string& earlier = sources_.try_emplace(remote, source).first->second;
    if (earlier != source) throw UserError("{} and {} would both be sent as {}", earlier, source, remote);
  }

  void put(const std::string& folder, const std::string& name, const ByteStore& bytes) {
    if (!server_) {
      server_ = open_file_server(
          settings_.address(context_.variables()),
          NetworkOptions::from(context_.variables(), context_.session().repository(), context_.stop_token()));
    }
    if (settings_.creates_remote_folder && folder != last_folder_) server_->create_folder(folder);
    last_folder_ = folder;
    server_->put(folder, name, bytes);
  }

  const Settings& settings_;
  StepContext& context_;
  RowValue source_;
  RowValue folder_;
  RowValue name_;
  RowValue destination_;
  std::unique_ptr<FileServer> server_;
  std::string last_folder_;
  std::map<std::string, std::string> sources_;  ///< By remote path.
};

const StepRegistration<SftpPut, Settings> registration({
    .id = "SFTPPut",
    .label = "SFTP put",
    .category = "Network",
    .summary = "Sends the file that each row names, or a field's content, over one SFTP connection.",
    .effect = meta::Effect::output,
});

}  // namespace
}  // namespace samovar::engine
