#include "repo-server/store/upload.h"

#include <set>

#include "meta/error.h"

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

void describe(Upload& upload, const meta::Path& path, const meta::Document& document, const meta::NodeTypes& types) {
  upload.outline.emplace(document, types);
  for (const meta::Call& call : meta::find_calls(document, types)) {
    if (const std::optional<meta::Path> callee = meta::resolve(call.callee, path).path) {
      upload.calls.push_back({std::string(call.node->name), call.node->element->line, *callee});
    }
  }
  std::set<std::string_view> unknown;
  for (const meta::Node& node : document.nodes()) {
    if (types.find(document.kind(), node.type) == nullptr) unknown.insert(node.type);
  }
  upload.unknown_types.assign(unknown.begin(), unknown.end());
}

}  // namespace

Upload Upload::prepare(const meta::Path& path, std::string_view bytes, const std::string& source,
                       const meta::NodeTypes& types) {
  if (path.kind() == meta::Kind::file) {
    const meta::Concealed concealed = meta::conceal(bytes, path);
    Upload upload = pack(concealed, bytes, source);
    upload.outline = Outline::of(concealed.bytes, types);
    return upload;
  }

  std::optional<meta::Document> document(std::in_place, bytes, source);
  document->require_kind(path.kind());
  meta::Concealed concealed = meta::conceal(bytes, *document, types);
  // What is derived must come from the text without the secrets.
  if (concealed.bytes != bytes) document.emplace(concealed.bytes, source);
  Upload upload = pack(std::move(concealed), bytes, source);
  describe(upload, path, *document, types);
  return upload;
}

std::size_t Upload::bytes() const {
  std::size_t total = sizeof *this + blob.compressed.size() + (outline ? 2 * outline->bytes() : 0);
  for (const meta::Secret& secret : concealed.secrets) {
    total += sizeof secret + secret.scope.size() + secret.value.size() + secret.written.size();
  }
  return total;
}

}  // namespace samovar::store
