#pragma once

#include <cstddef>
#include <stop_token>
#include <string>

namespace samovar::engine {

/// What an `http:` or `https:` URL gives, after any redirects. Certificates are checked, and a server that is silent
/// for a minute is given up. Throws UserError, naming the host but not the rest of the URL, which may hold a secret.
/// It is in the module `network`.
extern "C" void samovar_download(const std::string& url, std::size_t max_bytes, const std::stop_token& stop,
                                 std::string& body);

}  // namespace samovar::engine
