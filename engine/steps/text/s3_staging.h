#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "engine/files/input_file.h"
#include "engine/files/temporary_folder.h"
#include "engine/modules/module.h"
#include "engine/network/s3.h"
#include "engine/runtime/environment.h"
#include "engine/runtime/result.h"
#include "engine/runtime/session.h"
#include "engine/runtime/step_context.h"
#include "engine/runtime/variables.h"

namespace samovar::engine {

/// Files for S3, kept in a temporary folder until all are whole, so that a run that fails sends nothing.
class S3Staging {
 public:
  /// Whether the name is of an object that the path map does not send elsewhere.
  static bool is_for_s3(std::string_view name, const Variables& variables) {
    if (!name.starts_with("s3://") && !name.starts_with("s3n://") && !name.starts_with("s3a://")) return false;
    try {
      Location::parse(name, variables);
      return false;
    } catch (const UserError&) {
      return true;
    }
  }

  /// With no access key, the keys are those of the usual variables.
  S3Staging(const Login& keys, StepContext& context) : context_(context) {
    upload_.keys = {revealed(keys.user, context.variables()), revealed(keys.password, context.variables())};
    if (upload_.keys.user.empty()) {
      upload_.keys = {setting("AWS_ACCESS_KEY_ID"), setting("AWS_SECRET_ACCESS_KEY")};
      upload_.session_token = setting("AWS_SESSION_TOKEN");
    }
    if (upload_.keys.user.empty()) throw UserError("there is no access key, in the step or in AWS_ACCESS_KEY_ID");
    upload_.endpoint = setting("AWS_ENDPOINT_URL");
    upload_.region = setting("AWS_REGION").empty() ? "us-east-1" : setting("AWS_REGION");
  }

  /// Where to write the object meanwhile. Kettle's names repeat the scheme in place of a host: `s3://s3/bucket/key`.
  Location stage(std::string_view url) {
    std::string_view object = url.substr(url.find("://") + 3);
    const std::string_view host = object.substr(0, object.find('/'));
    if (host.find_first_of(":@") != std::string_view::npos) throw UserError("keys in an S3 name are not supported");
    if (host == "s3" || host == "s3n" || host == "s3a") object.remove_prefix(std::min(host.size() + 1, object.size()));
    const std::size_t slash = object.rfind('/');
    if (slash == std::string_view::npos || object.starts_with('/') || object.ends_with('/')) {
      throw UserError("'{}' does not name a bucket and a file in it", url);
    }
    const auto [place, is_new] =
        folders_.emplace(object.substr(0, slash + 1), fmt::format("{}/{}", folder_.path(), folders_.size()));
    if (is_new) std::filesystem::create_directory(place->second);
    return {place->second + std::string(object.substr(slash))};
  }

  void send(bool adds_result_files) {
    const auto options =
        NetworkOptions::from(context_.variables(), context_.session().repository(), context_.stop_token());
    for (const auto& [prefix, folder] : folders_) {
      for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
        upload_.object = prefix + file.path().filename().string();
        const auto bytes = open_store(FileName{Location{file.path()}}, context_.session());
        module_function<decltype(samovar_put_object)>("network", "samovar_put_object")(upload_, *bytes, options);
        if (!adds_result_files) continue;
        context_.add_result_file(
            ResultFile{.url = "s3://s3/" + upload_.object, .origin = std::string(context_.name())});
      }
    }
  }

 private:
  std::string setting(const char* name) const {
    return revealed(context_.variables().get(name).value_or(environment(name)), context_.variables());
  }

  StepContext& context_;
  S3Upload upload_;
  TemporaryFolder folder_;
  std::map<std::string, std::string> folders_;  ///< By the bucket and the key up to its last slash.
};

}  // namespace samovar::engine
