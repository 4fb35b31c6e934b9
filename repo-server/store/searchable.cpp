#include "repo-server/store/searchable.h"

#include <algorithm>
#include <array>

#include "meta/error.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_list_bytes = std::size_t{1} << 20;

bool is_noise(const meta::Element& parent, const meta::Element& element) {
  constexpr auto tags =
      std::to_array<std::string_view>({"GUI", "xloc", "yloc", "created_date", "modified_date", "hop"});
  if (parent.name == "notepad") return element.name != "note";
  if (parent.name.ends_with("-log-table")) return element.name == "field";
  return std::ranges::find(tags, element.name) != tags.end();
}

struct Walk {
  void descend(const meta::Element& parent, const meta::Node* node, std::string& setting) {
    const std::size_t length = setting.size();
    for (const meta::Element& child : parent.children) {
      if (is_noise(parent, child)) continue;
      if (next_node != document.nodes().end() && next_node->element == &child) {
        std::string own;
        descend(child, &*next_node++, own);
        continue;
      }
      setting.append(length == 0 ? "" : "/").append(child.name);
      if (!meta::trimmed(child.text).empty()) visit({child, node, setting});
      descend(child, node, setting);
      setting.resize(length);
    }
  }

  const meta::Document& document;
  const std::function<void(const Passage&)>& visit;
  std::vector<meta::Node>::const_iterator next_node = document.nodes().begin();
};

bool is_word_byte(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80 || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
         (byte >= 'A' && byte <= 'Z') || byte == '_';
}

}  // namespace

void each_passage(const meta::Document& document, const std::function<void(const Passage&)>& visit) {
  std::string setting;
  Walk{document, visit}.descend(document.root(), nullptr, setting);
}

std::unique_ptr<meta::Document> as_document(std::string_view bytes) {
  if (bytes.find('<') == std::string_view::npos) return nullptr;
  try {
    return std::make_unique<meta::Document>(bytes, "");
  } catch (const UserError&) {
    return nullptr;
  }
}

std::string as_text(std::string_view bytes) {
  std::string text;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    meta::Recoder("UTF-16", "UTF-8").recode(bytes, text);
  } else {
    text = bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  if (text.find('\0') != std::string::npos) return "";
  for (std::size_t at = 0; const auto invalid = meta::find_invalid_utf8(std::string_view(text).substr(at));) {
    at += *invalid;
    text[at] = '?';
  }
  return text;
}

void each_word(std::string_view text, const std::function<void(std::string_view)>& visit) {
  for (auto begin = text.begin(); (begin = std::find_if(begin, text.end(), is_word_byte)) != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), is_word_byte);
    visit({begin, end});
    begin = end;
  }
}

void WordList::add(std::string_view text) {
  each_word(meta::name_key(text), [&](std::string_view word) {
    if (list_.size() <= max_list_bytes && seen_.emplace(word).second) list_.append(word) += ' ';
  });
}

std::optional<std::string> WordList::take() && {
  return list_.size() <= max_list_bytes ? std::optional(std::move(list_)) : std::nullopt;
}

}  // namespace samovar::store
