#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "engine/network/network.h"
#include "repo-server/store/repository.h"

namespace samovar::runs {

struct Postbox {
  /// `url` is `smtp://HOST`, `smtp+starttls://USER@HOST:PORT` or `smtps://…`. Throws UserError.
  Postbox(const std::string& url, std::string password, std::string from);

  engine::MailServer server;
  std::string sender;
};

/// Sends the alerts that are due, each at least once, and tries again for about a day where that fails. Without a
/// postbox, mail is left to another daemon.
void send_alerts(store::Repository& repository, const std::optional<Postbox>& postbox, const std::stop_token& stop);

}  // namespace samovar::runs
