#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "meta/document.h"
#include "meta/node_type.h"
#include "meta/secret_finder.h"

/// Takes the secrets out of a file, and puts them back.
///
/// A placeholder is spelt as a variable, `${SAMOVAR_SECRET_1f3a9c07}`, because that is the one thing that Spoon leaves
/// alone in a password field. Its name comes from the secret's scope and never from its value, so it tells nothing.
namespace samovar::meta {

struct Secret {
  std::string placeholder;
  std::string scope;    ///< The setting, host and user that it is for.
  std::string value;    ///< Without the file's escapes and encoding.
  std::string written;  ///< The bytes that the placeholder replaced.
  Span span;            ///< Of the placeholder, in the concealed bytes.

  bool operator==(const Secret& other) const {
    return placeholder == other.placeholder && written == other.written && span.begin == other.span.begin;
  }
};

/// A file with placeholders for its secrets.
struct Concealed {
  /// A placeholder that was in the file already.
  struct Unfilled {
    std::size_t index = 0;  ///< In `secrets`, where it lacks `value` and `written`.
    int line = 0;
    Quoting quoting = Quoting::none;
  };

  /// Gives each unfilled placeholder the secret that it stood for in `earlier`. Throws UserError, naming `source` and
  /// the line, if there was none or its scope has changed: a password must not follow an edit to another host.
  void fill_from(std::span<const Secret> earlier, std::string_view source);

  std::string bytes;
  std::vector<Secret> secrets;  ///< In the file's order.
  std::vector<Unfilled> unfilled;
  std::string encoding;  ///< Empty if the text needs no recoding.
};

/// `bytes` are those that the document was read from. Throws UserError past max_secret_bytes.
Concealed conceal(std::string_view bytes, const Document& document, const NodeTypes& types);
/// The same for a plain file, whose ending says whether it is properties, XML or just text.
Concealed conceal(std::string_view bytes, const Path& path);

/// The file as it was before conceal(), byte for byte.
std::string reveal(std::string_view concealed, std::span<const Secret> secrets);

}  // namespace samovar::meta
