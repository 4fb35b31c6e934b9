#include "meta/diff/files.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "meta/secret_patterns.h"
#include "meta/secrets.h"

namespace samovar::meta {
namespace {

/// With its dot. Empty unless it is letters and digits.
std::string ending_of(const FileVersion& file) {
  const std::size_t dot = file.name.rfind('.');
  if (dot == std::string::npos) return "";
  const bool is_plain = std::ranges::all_of(
      file.name.substr(dot + 1), [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) != 0; });
  return is_plain ? file.name.substr(dot, 16) : "";
}

bool holds_document(const FileVersion* file) {
  try {
    return Document(file->bytes, file->name).kind() != Kind::file;
  } catch (const UserError&) {
    return false;
  }
}

std::string masked_as(std::string_view bytes, const std::string& ending) {
  Concealed file = conceal(bytes, Path("file" + ending));
  for (Secret& secret : file.secrets) secret.written = hidden(secret.written);
  return reveal(file.bytes, file.secrets);
}

}  // namespace

bool are_kettle_files(Versions versions) {
  const auto has_kettle_name = [](const FileVersion* file) {
    return Path("file" + ending_of(*file)).kind() != Kind::file;
  };
  if (std::ranges::any_of(versions, has_kettle_name)) return true;
  return std::ranges::all_of(versions, [](const FileVersion* file) { return ending_of(*file).empty(); }) &&
         std::ranges::any_of(versions, holds_document);
}

bool are_binary(Versions versions) {
  return std::ranges::any_of(versions,
                             [](const FileVersion* file) { return file->bytes.find('\0') != std::string_view::npos; });
}

std::string hidden(std::string_view secret) {
  std::string stars = "***";
  for (const char letter : secret) {
    if (letter == '\n') stars += "\n***";
  }
  return stars;
}

std::string masked(std::string_view text) {
  std::string shown;
  std::size_t done = 0;
  for (const Span& span : find_inline_secrets(text)) {
    shown.append(text.substr(done, span.begin - done)).append(hidden(text.substr(span.begin, span.end - span.begin)));
    done = span.end;
  }
  return shown.append(text.substr(done));
}

std::string masked(const FileVersion& file, Versions versions) {
  std::set<std::string> endings;
  for (const FileVersion* version : versions) endings.insert(ending_of(*version));
  // With no name to go by, it may be either.
  if (endings == std::set<std::string>{""}) endings.insert({".properties", ".xml"});
  std::string shown(file.bytes);
  for (const std::string& ending : endings) shown = masked_as(shown, ending);
  return shown;
}

}  // namespace samovar::meta
