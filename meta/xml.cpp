#include "meta/xml.h"

#include <algorithm>
#include <memory>

#include <libxml/parser.h>
#include <libxml/parserInternals.h>

#include "meta/error.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

std::string_view as_text(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

std::string qualified(const xmlChar* prefix, const xmlChar* name) {
  return prefix == nullptr ? std::string(as_text(name)) : fmt::format("{}:{}", as_text(prefix), as_text(name));
}

/// Builds the tree from libxml2's events. Nothing may throw through libxml2, so a failure is noted and stops it.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, int options) : text_(text) {
    [[maybe_unused]] static const bool initialised = (xmlInitParser(), true);
    parser_.reset(xmlCreateMemoryParserCtxt(text.data(), static_cast<int>(text.size())));
    if (!parser_) throw std::bad_alloc();
    xmlCtxtUseOptions(parser_.get(), options | XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
    xmlSAXHandler& events = *parser_->sax = {};
    events.initialized = XML_SAX2_MAGIC;
    events.startDocument = [](void* self) { from(self).note_encoding(); };
    events.internalSubset = [](void* self, auto...) { from(self).fail("a DOCTYPE is not allowed"); };
    events.startElementNs = [](void* self, const xmlChar* name, const xmlChar* prefix, const xmlChar*, int,
                               const xmlChar**, int count, int, const xmlChar** attributes) {
      from(self).open(qualified(prefix, name), count, attributes);
    };
    events.endElementNs = [](void* self, auto...) { from(self).close(); };
    events.characters = events.ignorableWhitespace = events.cdataBlock = [](void* self, const xmlChar* data, int size) {
      from(self).open_.back().text.append(reinterpret_cast<const char*>(data), size);
    };
    events.serror = [](void* self, auto* error) {
      if (error->level == XML_ERR_FATAL) from(self).fail(error->message);
    };
    parser_->userData = this;
    open_.emplace_back();
    xmlParseDocument(parser_.get());
  }

  /// Set if the file is not in UTF-8, in which case parsing stopped after the declaration.
  const std::string& foreign_encoding() const { return encoding_; }
  const std::string& failure() const { return failure_; }
  int failed_line() const { return failed_line_; }
  Element take_root() { return std::move(open_.front().children.front()); }

 private:
  static TreeBuilder& from(void* self) { return *static_cast<TreeBuilder*>(self); }

  std::size_t position() const { return static_cast<std::size_t>(xmlByteConsumed(parser_.get())); }

  void note_encoding() {
    const xmlCharEncodingHandler* encoder = parser_->input->buf->encoder;
    if (encoder == nullptr) return;
    encoding_ = encoder->name;
    xmlStopParser(parser_.get());
  }

  void fail(std::string_view cause) {
    if (!failure_.empty()) return;
    failure_ = trimmed(cause.substr(0, cause.find('\n')));
    failed_line_ = parser_->input != nullptr ? parser_->input->line : 1;
    parser_->disableSAX = 1;
    parser_->instate = XML_PARSER_EOF;
  }

  void open(std::string name, int count, const xmlChar** attributes) {
    if (open_.size() > max_document_depth) {
      return fail(fmt::format("elements are nested more than {} deep", max_document_depth));
    }
    Element& element = open_.emplace_back();
    element.name = std::move(name);
    element.line = parser_->input->line;
    element.outer.begin = text_.rfind('<', position());
    element.inner.begin = text_.find('>', position()) + 1;
    for (; count > 0; --count, attributes += 5) {
      element.attributes.emplace_back(qualified(attributes[1], attributes[0]),
                                      std::string(attributes[3], attributes[4]));
    }
  }

  void close() {
    Element element = std::move(open_.back());
    open_.pop_back();
    element.outer.end = position();
    const bool self_closed = element.outer.end == element.inner.begin;
    element.inner.end = self_closed ? element.outer.end : text_.rfind('<', element.outer.end - 1);
    open_.back().children.push_back(std::move(element));
  }

  std::string_view text_;
  std::unique_ptr<xmlParserCtxt, decltype(&xmlFreeParserCtxt)> parser_{nullptr, &xmlFreeParserCtxt};
  std::vector<Element> open_;
  std::string encoding_;
  std::string failure_;
  int failed_line_ = 0;
};

Element root_of(TreeBuilder& tree, std::string_view text, std::string_view name) {
  if (tree.failure().empty()) return tree.take_root();
  const auto lines = split(text, '\n');
  const bool conflict = lines[std::min<std::size_t>(tree.failed_line(), lines.size()) - 1].starts_with("<<<<<<<");
  throw UserError("{}:{}: {}", name, tree.failed_line(),
                  conflict ? "a merge conflict marker (<<<<<<<) is still in the file" : tree.failure());
}

}  // namespace

const Element* Element::find(std::string_view path) const {
  if (path.empty()) return this;
  const std::string_view tag = path.substr(0, path.find('/'));
  for (const Element& child : children) {
    if (equal_ignoring_ascii_case(child.name, tag))
      return child.find(path.substr(std::min(tag.size() + 1, path.size())));
  }
  return nullptr;
}

std::vector<const Element*> Element::find_all(std::string_view path) const {
  const std::size_t slash = path.rfind('/');
  const Element* parent = slash == std::string_view::npos ? this : find(path.substr(0, slash));
  std::vector<const Element*> found;
  if (parent == nullptr) return found;
  for (const Element& child : parent->children) {
    if (equal_ignoring_ascii_case(child.name, path.substr(slash + 1))) found.push_back(&child);
  }
  return found;
}

std::string_view Element::text_at(std::string_view path) const {
  const Element* element = find(path);
  return element != nullptr ? std::string_view(element->text) : std::string_view();
}

const std::string* Element::attribute(std::string_view wanted) const {
  for (const auto& [key, value] : attributes) {
    if (key == wanted) return &value;
  }
  return nullptr;
}

bool Element::flag_at(std::string_view path, bool if_missing) const {
  const std::string_view flag = text_at(path);
  if (flag.empty()) return if_missing;
  return equal_ignoring_ascii_case(flag, "Y") || equal_ignoring_ascii_case(flag, "yes") ||
         equal_ignoring_ascii_case(flag, "true");
}

XmlDocument::XmlDocument(std::string_view bytes, std::string_view name, std::size_t max_bytes) {
  if (bytes.empty()) throw UserError("{}:1: the file is empty", name);
  if (bytes.size() > max_bytes) throw UserError("{}: larger than the limit of {} MiB", name, max_bytes >> 20);
  TreeBuilder tree(bytes, 0);
  encoding_ = tree.foreign_encoding();
  if (encoding_.empty()) {
    text_ = bytes;
    root_ = root_of(tree, text_, name);
    return;
  }
  // Spans must be offsets into text that can be edited, so other encodings are parsed as UTF-8.
  if (Recoder(encoding_, "UTF-8").recode(bytes, text_) != Recoder::Outcome::done) {
    throw UserError("{}:{}: the bytes are not {}", name, std::ranges::count(text_, '\n') + 1, encoding_);
  }
  TreeBuilder recoded(text_, XML_PARSE_IGNORE_ENC);
  root_ = root_of(recoded, text_, name);
}

std::string XmlDocument::edited(std::vector<Edit> edits) const {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.span.begin; });
  std::string changed;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    changed.append(text({copied, edit.span.begin})).append(edit.replacement);
    copied = edit.span.end;
  }
  changed.append(text_, copied);
  if (encoding_.empty()) return changed;

  std::string bytes;
  std::string_view rest = changed;
  if (Recoder("UTF-8", encoding_).recode(rest, bytes) != Recoder::Outcome::done) {
    throw UserError("the new text has a character that {} lacks", encoding_);
  }
  return bytes;
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\r': escaped += "&#13;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

}  // namespace samovar::meta
