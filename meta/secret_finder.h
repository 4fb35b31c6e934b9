#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/error.h"
#include "meta/xml.h"

/// Says where a file has secrets, or placeholders for them. Results are in the file's order and do not overlap.
/// Replacing secrets by placeholders changes neither what is found nor its scope.
namespace samovar::meta {

/// For all the secrets of one file, with their scopes.
constexpr std::size_t max_secret_bytes = std::size_t{2} << 20;
UserError too_many_secrets(std::string_view source);

/// How a value must be written at some place.
enum class Quoting { none, xml, cdata };

struct FoundSecret {
  Span span;
  std::string value;
  /// The setting, host and user. It is stored with the secret: changing how it is made orphans users' placeholders.
  std::string scope;
  Quoting quoting = Quoting::none;
};

constexpr std::string_view placeholder_prefix = "${SAMOVAR_SECRET_";
inline bool holds_placeholder(std::string_view text) { return text.find(placeholder_prefix) != std::string_view::npos; }

/// `declared` are the elements that are known to be secrets, whatever they are called. `source` is for messages.
std::vector<FoundSecret> find_secrets(const XmlDocument& xml, std::span<const Element* const> declared,
                                      std::string_view source);
std::vector<FoundSecret> find_secrets_in_properties(std::string_view text, std::string_view source);
std::vector<FoundSecret> find_secrets_in_text(std::string_view text, std::string_view source);

}  // namespace samovar::meta
