#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "meta/xml.h"

/// What a secret looks like, in any kind of file.
namespace samovar::meta {

/// True for a tag or key such as `password`, `proxyPassword`, `DB_PASS` or `api.key`.
bool names_secret(std::string_view name);
/// True for one such as `server`, `proxy_host`, `url` or `username`.
bool names_host_or_user(std::string_view name);

/// False for what stands in a password's place and is none: nothing, or only variables.
bool is_secret_value(std::string_view value);
/// Y, N, true or false: what `usePrivateKey` holds.
bool is_flag(std::string_view value);

/// The secrets and placeholders inside a longer text, in order: in URLs, connection strings and command lines, after
/// `Encrypted`, in `password="…"` and in `<password>…<`. Takes linear time.
std::vector<Span> find_inline_secrets(std::string_view text);

/// The text with those spans left out.
std::string without(std::string_view text, const std::vector<Span>& spans);

}  // namespace samovar::meta
