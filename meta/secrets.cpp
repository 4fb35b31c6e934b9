#include "meta/secrets.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "meta/error.h"
#include "meta/recoder.h"

namespace samovar::meta {
namespace {

/// Text as the bytes of a file, piece by piece.
class Encoder {
 public:
  explicit Encoder(const std::string& encoding) {
    if (!encoding.empty()) recoder_.emplace("UTF-8", encoding);
  }

  std::string operator()(std::string_view text) {
    if (!recoder_) return std::string(text);
    std::string bytes;
    if (recoder_->recode(text, bytes) != Recoder::Outcome::done) {
      throw UserError("a secret has a character that the file's encoding lacks; save the file as UTF-8");
    }
    return bytes;
  }

 private:
  std::optional<Recoder> recoder_;
};

/// Hands out placeholders that differ from each other and from those already in the file.
class Namer {
 public:
  explicit Namer(const std::vector<FoundSecret>& found) {
    for (const FoundSecret& secret : found) {
      if (holds_placeholder(secret.value)) taken_.insert(secret.value);
    }
  }

  std::string next(std::string_view scope) {
    std::uint32_t fnv1a = 2166136261U;
    for (const unsigned char byte : scope) fnv1a = (fnv1a ^ byte) * 16777619U;
    for (int& count = counts_[fnv1a];;) {
      const std::string suffix = ++count == 1 ? "" : fmt::format("_{}", count);
      std::string name = fmt::format("{}{:08x}{}}}", placeholder_prefix, fnv1a, suffix);
      if (!taken_.contains(name)) return name;
    }
  }

 private:
  std::set<std::string_view> taken_;
  std::map<std::uint32_t, int> counts_;
};

/// `text` is `bytes` as UTF-8. All but the secrets is copied from `bytes`, since recoding need not give them back.
Concealed replace(std::string_view bytes, std::string_view text, const std::string& encoding,
                  const std::vector<FoundSecret>& found) {
  Concealed file{.encoding = encoding};
  Encoder measure(encoding);
  Encoder encode(encoding);
  Namer namer(found);
  std::size_t done = 0;
  int line = 1;
  const auto take_until = [&](std::size_t end) {
    const std::string_view piece = text.substr(done, end - done);
    line += static_cast<int>(std::ranges::count(piece, '\n'));
    done = end;
    const std::string_view taken = bytes.substr(0, measure(piece).size());
    bytes.remove_prefix(taken.size());
    return taken;
  };
  for (const FoundSecret& at : found) {
    file.bytes += take_until(at.span.begin);
    Secret secret{.scope = at.scope};
    if (holds_placeholder(at.value)) {
      file.unfilled.push_back({file.secrets.size(), line, at.quoting});
      secret.placeholder = at.value;
      secret.span.begin = file.bytes.size();
      file.bytes += take_until(at.span.end);
    } else {
      secret = {namer.next(at.scope), at.scope, at.value, std::string(take_until(at.span.end)), {file.bytes.size()}};
      file.bytes += encode(secret.placeholder);
    }
    secret.span.end = file.bytes.size();
    file.secrets.push_back(std::move(secret));
  }
  file.bytes += bytes;
  return file;
}

std::string quoted(const std::string& value, Quoting quoting) {
  if (quoting == Quoting::none) return value;
  return quoting == Quoting::xml ? escape_xml(value) : "]]>" + escape_xml(value) + "<![CDATA[";
}

std::optional<XmlDocument> parse_if_xml(std::string_view bytes, const Path& path) {
  if (!path.key().ends_with(".xml")) return std::nullopt;
  try {
    return XmlDocument(bytes, path.text());
  } catch (const UserError&) {
    // A plain file need not be well-formed. It is searched as text.
    return std::nullopt;
  }
}

}  // namespace

void Concealed::fill_from(std::span<const Secret> earlier, std::string_view source) {
  std::map<std::string_view, const Secret*> by_placeholder;
  for (const Secret& secret : earlier) by_placeholder[secret.placeholder] = &secret;
  Encoder encode(encoding);
  std::size_t total = 0;
  for (const Unfilled& place : unfilled) {
    Secret& secret = secrets[place.index];
    const auto found = by_placeholder.find(secret.placeholder);
    if (found == by_placeholder.end()) {
      throw UserError(
          "{}:{}: the placeholder stands for no secret of this artifact; enter the password, or export the original "
          "with its secrets",
          source, place.line);
    }
    // A setting that a plugin declared secret is any other text once the plugin has gone.
    if ("*\n" + found->second->scope == secret.scope) secret.scope = found->second->scope;
    if (found->second->scope != secret.scope) {
      throw UserError("{}:{}: the placeholder was for another host, user or setting; enter the password again", source,
                      place.line);
    }
    secret.value = found->second->value;
    secret.written = encode(quoted(secret.value, place.quoting));
    total += secret.written.size();
    if (total > max_secret_bytes) throw too_many_secrets(source);
  }
}

Concealed conceal(std::string_view bytes, const Document& document, const NodeTypes& types) {
  std::vector<const Element*> declared;
  for (const Node& node : document.nodes()) {
    if (const NodeType* type = types.find(document.kind(), node.type)) {
      std::ranges::copy(find_by_role(type->settings(), *node.element, Role::secret), std::back_inserter(declared));
    }
  }
  const XmlDocument& xml = document.xml();
  return replace(bytes, xml.text(), xml.encoding(), find_secrets(xml, declared, document.source()));
}

Concealed conceal(std::string_view bytes, const Path& path) {
  if (const std::optional<XmlDocument> xml = parse_if_xml(bytes, path)) {
    return replace(bytes, xml->text(), xml->encoding(), find_secrets(*xml, {}, path.text()));
  }
  const std::string encoding = bytes.starts_with("\xFF\xFE")   ? "UTF-16LE"
                               : bytes.starts_with("\xFE\xFF") ? "UTF-16BE"
                                                               : "";
  std::string recoded;
  if (std::string_view rest = bytes; !encoding.empty()) Recoder(encoding, "UTF-8").recode(rest, recoded);
  const std::string_view text = encoding.empty() ? bytes : recoded;
  const auto find = path.key().ends_with(".properties") ? find_secrets_in_properties : find_secrets_in_text;
  return replace(bytes, text, encoding, find(text, path.text()));
}

std::string reveal(std::string_view concealed, std::span<const Secret> secrets) {
  std::string bytes;
  std::size_t done = 0;
  for (const Secret& secret : secrets) {
    bytes.append(concealed.substr(done, secret.span.begin - done)).append(secret.written);
    done = secret.span.end;
  }
  return bytes.append(concealed.substr(done));
}

}  // namespace samovar::meta
