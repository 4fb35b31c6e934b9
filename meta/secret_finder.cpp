#include "meta/secret_finder.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "meta/properties.h"
#include "meta/secret_patterns.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Collects the results, within the limit.
class Findings {
 public:
  explicit Findings(std::string_view source) : source_(source) {}

  void add(FoundSecret secret) {
    size_ += secret.scope.size() + secret.span.end - secret.span.begin + placeholder_prefix.size();
    if (size_ > max_secret_bytes) throw too_many_secrets(source_);
    found_.push_back(std::move(secret));
  }

  std::vector<FoundSecret> take() {
    std::ranges::sort(found_, {}, [](const FoundSecret& secret) { return secret.span.begin; });
    return std::move(found_);
  }

 private:
  std::string_view source_;
  std::vector<FoundSecret> found_;
  std::size_t size_ = 0;
};

/// Calls `found` with each secret inside `text`. Its scope is the user and host of its URL, or else its line.
template <typename Found>
void each_inline_secret(std::string_view text, const std::vector<Span>& spans, const Found& found) {
  if (spans.empty()) return;
  constexpr std::size_t reach = 256;
  const std::string rest = without(text, spans);
  std::size_t removed = 0;
  for (const Span& span : spans) {
    const std::size_t gap = span.begin - removed;
    removed += span.end - span.begin;
    std::string_view before = std::string_view(rest).substr(gap - std::min(gap, reach), std::min(gap, reach));
    std::string_view after = std::string_view(rest).substr(gap, reach);
    const std::string_view stops = after.starts_with('@') ? "/?\"' \t\r\n" : "\r\n";
    before.remove_prefix(before.substr(0, before.size() - 1).find_last_of(stops) + 1);
    after = after.substr(0, after.find_first_of(stops, after.starts_with("@//") ? 3 : 0));
    found(FoundSecret{span, std::string(text.substr(span.begin, span.end - span.begin)),
                      fmt::format("{}*{}\n", trimmed(before), trimmed(after))});
  }
}

/// For text that stands in the file as it is, at `offset`.
void add_inline_secrets(Findings& findings, std::string_view text, std::size_t offset, std::string_view scope = {}) {
  each_inline_secret(text, find_inline_secrets(text), [&](FoundSecret secret) {
    secret.span = {offset + secret.span.begin, offset + secret.span.end};
    secret.scope += scope;
    findings.add(std::move(secret));
  });
}

/// Where a group of settings sends its secrets, and as whom.
class Destination {
 public:
  void consider(std::string_view name, std::string_view value) {
    if (trimmed(value).empty() || is_flag(value) || !names_host_or_user(name)) return;
    std::string plain = without(value, find_inline_secrets(value));
    if (const std::size_t scheme = plain.find("://"); scheme != npos) {
      plain.resize(std::min(plain.find_first_of("/?", scheme + 3), plain.size()));
    }
    lines_.insert(fmt::format("{}={}\n", name, trimmed(plain)));
  }

  /// The same whatever the order of the settings.
  std::string text() const {
    std::string joined;
    for (const std::string& line : lines_) joined += line;
    return joined;
  }

 private:
  std::set<std::string> lines_;
};

/// Walks an element's text and its markup side by side.
class MarkupCursor {
 public:
  MarkupCursor(std::string_view file, const Element& element)
      : file_(file.substr(0, element.inner.end)), text_(element.text), markup_(element.inner.begin) {}

  /// The place in the file just after the first `length` bytes of the text. Lengths must not decrease.
  std::size_t after(std::size_t length) {
    while (done_ < length && skip_markup() < file_.size()) {
      if (!in_cdata_ && file_[markup_] == '&') {
        markup_ = file_.find(';', markup_) + 1;
        ++done_;
        while (done_ < text_.size() && (text_[done_] & 0xC0) == 0x80) ++done_;
      } else {
        markup_ += file_.substr(markup_).starts_with("\r\n") && text_[done_] == '\n' ? 2 : 1;
        ++done_;
      }
    }
    return markup_;
  }

  /// Moves past what stands for no text.
  std::size_t skip_markup() {
    for (;;) {
      const std::string_view rest = file_.substr(markup_);
      if (rest.starts_with(in_cdata_ ? "]]>" : "<![CDATA[")) {
        markup_ += in_cdata_ ? 3 : 9;
        in_cdata_ = !in_cdata_;
      } else if (!in_cdata_ && rest.starts_with('<')) {
        const std::string_view closer = rest.starts_with("<!--") ? "-->" : "?>";
        markup_ += rest.find(closer, closer.size() + 1) + closer.size();
      } else {
        return markup_;
      }
    }
  }

  bool in_cdata() const { return in_cdata_; }

 private:
  std::string_view file_;
  std::string_view text_;
  std::size_t markup_;
  std::size_t done_ = 0;
  bool in_cdata_ = false;
};

struct Place {
  Span span;
  Quoting quoting;
};

/// Where spans of an element's text stand in the file. Empty if one crosses the edge of a CDATA section, and so cannot
/// be cut out alone.
std::optional<std::vector<Place>> locate(std::string_view file, const Element& element, std::span<const Span> spans) {
  MarkupCursor cursor(file, element);
  std::vector<Place> places;
  for (const Span& span : spans) {
    cursor.after(span.begin);
    const std::size_t begin = cursor.skip_markup();
    const bool in_cdata = cursor.in_cdata();
    places.push_back({{begin, cursor.after(span.end)}, in_cdata ? Quoting::cdata : Quoting::xml});
    if (cursor.in_cdata() != in_cdata) return std::nullopt;
  }
  return places;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view one) { return equal_ignoring_ascii_case(name, one); });
}

/// Newer steps keep their settings as `<group name=""><property name="NAME"><value>`. Null for any other element.
const std::string* name_attribute(const Element& element) {
  return is_one_of(element.name, {"group", "property"}) ? element.attribute("name") : nullptr;
}

/// What a setting is called: its tag, or for a pair such as `<code>` and `<attribute>`, the text of the other half.
std::string_view setting_name(const Element& element, const Element& parent) {
  if (const std::string* name = name_attribute(parent); name != nullptr && element.name == "value") return *name;
  constexpr std::size_t largest_pair = 16;
  if (parent.children.size() <= largest_pair &&
      is_one_of(element.name, {"attribute", "default_value", "value", "variable_value"})) {
    for (const Element& sibling : parent.children) {
      if (is_one_of(sibling.name, {"code", "name", "key", "variable_name"})) return sibling.text;
    }
  }
  return element.name;
}

class XmlSearch {
 public:
  XmlSearch(const XmlDocument& xml, std::span<const Element* const> declared, std::string_view source)
      : xml_(xml), declared_(declared.begin(), declared.end()), findings_(source) {}

  std::vector<FoundSecret> run() {
    visit(xml_.root(), nullptr);
    search_markup_until(xml_.text().size());
    return findings_.take();
  }

 private:
  /// `owner` is the connection, server, step or entry whose hosts and users count here.
  void visit(const Element& parent, const Element* owner) {
    if (is_one_of(parent.name, {"connection", "slaveserver", "step", "entry"})) owner = &parent;
    for (const Element& element : parent.children) {
      if (!element.children.empty()) {
        visit(element, owner);
      } else if (!element.text.empty()) {
        search_markup_until(element.inner.begin);
        searched_ = element.inner.end;
        search_setting(element, setting_name(element, parent), owner != nullptr ? *owner : parent);
      }
    }
  }

  /// Comments and attributes, between the settings. Bare tags and blanks, the usual case, have neither.
  void search_markup_until(std::size_t end) {
    const std::string_view markup = xml_.text({searched_, end});
    if (markup.find('!') != npos || markup.find('=') != npos) add_inline_secrets(findings_, markup, searched_);
  }

  void search_setting(const Element& element, std::string_view name, const Element& owner) {
    const std::string& text = element.text;
    const auto scope = [&] { return fmt::format("{}\n{}", name, destination_of(owner)); };
    if (declared_.contains(&element) || (names_secret(name) && !is_flag(text))) {
      if (is_secret_value(text)) findings_.add({element.inner, text, scope(), Quoting::xml});
      return;
    }
    const std::vector<Span> spans = find_inline_secrets(text);
    const std::optional<std::vector<Place>> places = locate(xml_.text(), element, spans);
    if (!places) return findings_.add({element.inner, text, "*\n" + scope(), Quoting::xml});
    auto place = places->begin();
    each_inline_secret(text, spans, [&](FoundSecret secret) {
      findings_.add({place->span, std::move(secret.value), secret.scope + scope(), place->quoting});
      ++place;
    });
  }

  const std::string& destination_of(const Element& owner) {
    const auto [place, added] = destinations_.try_emplace(&owner);
    if (added) {
      Destination destination;
      gather(owner, destination);
      place->second = destination.text();
    }
    return place->second;
  }

  /// Looks below the owner's own settings only into properties and a connection's attributes, where a URL may stand.
  static void gather(const Element& parent, Destination& destination) {
    for (const Element& element : parent.children) {
      if (element.children.empty()) destination.consider(setting_name(element, parent), element.text);
      if (is_one_of(element.name, {"attributes", "attribute", "step-props"}) || name_attribute(element) != nullptr) {
        gather(element, destination);
      }
    }
  }

  const XmlDocument& xml_;
  std::set<const Element*> declared_;
  Findings findings_;
  std::map<const Element*, std::string> destinations_;
  std::size_t searched_ = 0;
};

/// `db` in `db.password`: the keys that share it describe one login.
std::string_view group_of(std::string_view key) { return key.substr(0, key.find_last_of("._-/") + 1); }

/// An old password that was commented out is a secret too.
void search_comments(Findings& findings, std::string_view text, Span between) {
  for (std::string_view rest = text.substr(between.begin, between.end - between.begin); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const std::string_view body = line.substr(std::min(line.find_first_not_of("#! \t\xEF\xBB\xBF"), line.size()));
    if (line.substr(0, line.size() - body.size()).find_first_of("#!") == npos) continue;
    const std::size_t offset = body.data() - text.data();
    const std::size_t equals = body.find('=');
    const std::string_view value = equals != npos ? trimmed(body.substr(equals + 1)) : std::string_view();
    if (is_secret_value(value) && !is_flag(value) && names_secret(trimmed(body.substr(0, equals)))) {
      const std::size_t begin = value.data() - text.data();
      findings.add({{begin, begin + value.size()}, std::string(value), fmt::format("#{}\n", body.substr(0, equals))});
    } else {
      add_inline_secrets(findings, body, offset);
    }
  }
}

}  // namespace

UserError too_many_secrets(std::string_view source) {
  return UserError("{}: its secrets are over the limit of {} MiB", source, max_secret_bytes >> 20);
}

std::vector<FoundSecret> find_secrets(const XmlDocument& xml, std::span<const Element* const> declared,
                                      std::string_view source) {
  return XmlSearch(xml, declared, source).run();
}

std::vector<FoundSecret> find_secrets_in_properties(std::string_view text, std::string_view source) {
  const std::vector<Property> properties = parse_properties(text);
  std::map<std::string_view, Destination> groups;
  for (const Property& property : properties) groups[group_of(property.key)].consider(property.key, property.value);

  Findings findings(source);
  std::size_t searched = 0;
  for (const Property& property : properties) {
    search_comments(findings, text, {searched, property.span.begin});
    searched = property.span.end;
    const std::string_view written = text.substr(property.span.begin, property.span.end - property.span.begin);
    const auto is_continued = [&](Span span) { return written[span.end - 1] == '\\'; };
    if (names_secret(property.key) && !is_flag(property.value)) {
      if (!is_secret_value(property.value)) continue;
      findings.add({property.span, std::string(written), property.key + "\n" + groups[group_of(property.key)].text()});
    } else if (std::ranges::any_of(find_inline_secrets(written), is_continued)) {
      findings.add({property.span, std::string(written), "*\n" + property.key});
    } else {
      add_inline_secrets(findings, written, property.span.begin, property.key);
    }
  }
  search_comments(findings, text, {searched, text.size()});
  return findings.take();
}

std::vector<FoundSecret> find_secrets_in_text(std::string_view text, std::string_view source) {
  Findings findings(source);
  add_inline_secrets(findings, text, 0);
  return findings.take();
}

}  // namespace samovar::meta
