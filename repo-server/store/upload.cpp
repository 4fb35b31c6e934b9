#include "repo-server/store/upload.h"

#include <algorithm>
#include <set>

#include "auth/digest.h"
#include "meta/error.h"
#include "meta/extensible_types.h"
#include "repo-server/store/versions.h"

namespace samovar::store {
namespace {

Upload pack(meta::Concealed concealed, std::string_view original, std::string_view source) {
  if (concealed.bytes.size() > meta::max_document_bytes) {
    throw UserError("{}: larger than the limit of {} MiB", source, meta::max_document_bytes >> 20);
  }
  if (concealed.unfilled.empty() && meta::reveal(concealed.bytes, concealed.secrets) != original) {
    throw std::logic_error("putting the secrets back would not give the file");
  }
  const std::string bytes = std::move(concealed.bytes);
  return {PackedBlob(bytes), std::move(concealed)};
}

Upload::Embedded embedded(const meta::NamedConnection& connection, const meta::XmlDocument& xml) {
  if (connection.copies.empty()) return {std::string(connection.name), connection.first_use->line};
  const meta::Element& copy = *connection.copies.back();
  const int last_line = copy.line + static_cast<int>(std::ranges::count(xml.text(copy.outer), '\n'));
  meta::ConnectionSettings settings = meta::settings_of_connection(copy);
  std::string netstrings;
  for (const auto& [name, value] : settings) {
    netstrings += fmt::format("{}:{},{}:{},", name.size(), name, value.size(), value);
  }
  return {std::string(connection.name), copy.line, last_line, std::move(settings), auth::sha256(netstrings)};
}

/// `sent` is the same document with its secrets.
void add_connections(Upload& upload, const meta::Document& document, const meta::Document& sent,
                     const meta::NodeTypes& types) {
  const meta::Element* first = document.root().children.data();
  for (const meta::NamedConnection& connection : meta::find_connections(document, types)) {
    Upload::Embedded& added = upload.connections.emplace_back(embedded(connection, document.xml()));
    if (!added.is_absent())
      added.markup = sent.xml().text(sent.root().children.at(connection.copies.back() - first).outer);
  }
}

/// Without its plugin's declaration, a step's password would be stored in the clear.
void refuse_broken_plugins(const meta::Document& document, const meta::NodeTypes& types) {
  const auto* extensible = dynamic_cast<const meta::ExtensibleTypes*>(&types);
  if (extensible == nullptr) return;
  for (const meta::Node& node : document.nodes()) {
    if (const std::optional<std::string> fault = extensible->fault(document.kind(), node.type)) {
      throw UserError("{}:{}: the server cannot tell which settings of '{}' are secret, since {}", document.source(),
                      node.element->line, node.name, *fault);
    }
  }
}

void describe(Upload& upload, const meta::Path& path, const meta::Document& document, const meta::NodeTypes& types) {
  upload.outline.emplace(document, types);
  upload.calls = calls_of(document, path, types);
  std::set<std::string_view> unknown;
  for (const meta::Node& node : document.nodes()) {
    if (types.find(document.kind(), node.type) == nullptr) unknown.insert(node.type);
  }
  upload.unknown_types.assign(unknown.begin(), unknown.end());
}

}  // namespace

std::vector<Upload::Call> calls_of(const meta::Document& document, const meta::Path& path,
                                   const meta::NodeTypes& types) {
  std::vector<Upload::Call> calls;
  for (const meta::Call& call : meta::find_calls(document, types)) {
    if (const std::optional<meta::Path> callee = meta::resolve(call.callee, path).path) {
      calls.push_back({std::string(call.node->name), call.node->element->line, *callee});
    }
  }
  return calls;
}

Upload Upload::prepare(const meta::Path& path, std::string_view bytes, const std::string& source,
                       const meta::NodeTypes& types) {
  if (path.kind() == meta::Kind::file) {
    const meta::Concealed concealed = meta::conceal(bytes, path);
    Upload upload = pack(concealed, bytes, source);
    upload.outline = Outline::of(concealed.bytes, types);
    return upload;
  }

  const meta::Document sent(bytes, source);
  if (!is_runnable(sent.kind()) || !path.is_runnable()) sent.require_kind(path.kind());
  refuse_broken_plugins(sent, types);
  meta::Concealed concealed = meta::conceal(bytes, sent, types);
  // What is derived must come from the text without the secrets.
  std::optional<meta::Document> without_secrets;
  const meta::Document& document = concealed.bytes == bytes ? sent : without_secrets.emplace(concealed.bytes, source);
  Upload upload = pack(std::move(concealed), bytes, source);
  upload.has_wrong_ending = sent.kind() != path.kind();
  describe(upload, path, document, types);
  if (path.is_runnable()) add_connections(upload, document, sent, types);
  return upload;
}

std::size_t Upload::bytes() const {
  std::size_t total = sizeof *this + blob.compressed.size() + (outline ? 2 * outline->bytes() : 0);
  for (const meta::Secret& secret : concealed.secrets) {
    total += sizeof secret + secret.scope.size() + secret.value.size() + secret.written.size();
  }
  for (const Embedded& copy : connections) total += sizeof copy + copy.name.size() + 3 * copy.markup.size();
  return total;
}

}  // namespace samovar::store
