#include "meta/diff/reading.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "meta/diff/conventions.h"
#include "meta/diff/files.h"
#include "meta/diff/lines.h"
#include "meta/diff/phrases.h"
#include "meta/obfuscation.h"
#include "meta/secret_finder.h"
#include "meta/secret_patterns.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

using Listing = Part::Listing;
using Use = Convention::Use;

/// Where an element stands: in which step, item or other holder, and at what path below it.
struct Context {
  Holder holder = Holder::other;
  std::span<const Setting> declared;
  std::string path;
  std::string log_table;        ///< Its tag, inside one of its columns.
  std::string_view log_column;  ///< The column's id.
};

/// What is known of an element beforehand.
struct Known {
  const Setting* setting = nullptr;
  const Convention* convention = nullptr;

  bool is(Setting::Shape shape) const { return setting != nullptr && setting->shape == shape; }
  bool is(Use use) const { return convention != nullptr && convention->use == use; }
};

Known known_at(const Context& context) {
  const auto found = std::ranges::find_if(context.declared, [&](const Setting& setting) {
    return equal_ignoring_ascii_case(setting.about.path, context.path);
  });
  return {found != context.declared.end() ? &*found : nullptr, find_convention(context.holder, context.path)};
}

std::string key_of_box(const Element& element, std::string_view name_tag, std::string_view copy_tag) {
  return fmt::format("{}\n{}", name_key(element.text_at(name_tag)),
                     parse_integer<int>(element.text_at(copy_tag)).value_or(0));
}

Subject subject_of(Kind kind) {
  switch (kind) {
    case Kind::connection: return Subject::connection;
    case Kind::slave_server: return Subject::slave_server;
    case Kind::partition_schema: return Subject::partition_schema;
    case Kind::cluster_schema: return Subject::cluster_schema;
    default: return Subject::document;
  }
}

class PartBuilder {
 public:
  PartBuilder(const Document& document, Reader& reader, Numbering& number)
      : document_(document), reader_(reader), number_(number) {
    std::vector<const Element*> declared;
    for (const Node& node : document.nodes()) {
      std::ranges::copy(find_by_role(reader.settings_of(document.kind(), node.type), *node.element, Role::secret),
                        std::back_inserter(declared));
    }
    secrets_ = find_secrets(document.xml(), declared, document.source());
  }

  Part root() {
    Part part = begin(document_.root());
    part.subject = subject_of(document_.kind());
    part.label = name_of(document_.kind());
    part.label.front() = static_cast<char>(std::toupper(part.label.front()));
    read_children(part, {holder_of(*part.subject)});
    sum_up(part);
    return part;
  }

 private:
  static Part begin(const Element& element) {
    const std::string tag = name_key(element.name);
    return {.element = &element, .outer = element.outer, .inner = element.inner, .tag = tag, .group = tag};
  }

  void read_children(Part& parent, const Context& context) {
    parent.children.reserve(parent.element->children.size());
    for (const Element& element : parent.element->children) {
      Context own = context;
      own.path += own.path.empty() ? element.name : "/" + element.name;
      const Known known = known_at(own);
      if (!known.is(Use::noise)) parent.children.push_back(read(element, parent, std::move(own), known));
    }
    if (parent.tag == "file" && parent.child("filemask").exists()) gather_file_rows(parent);
  }

  Part read(const Element& element, const Part& parent, Context context, const Known& known) {
    Part part = begin(element);
    part.label = context.path;
    if (known.convention != nullptr && !known.convention->label.empty()) part.label = known.convention->label;
    if (known.setting != nullptr) part.label = known.setting->about.label;
    part.is_layout = known.is(Use::layout) || (parent.subject == Subject::note && part.tag != "note");
    read_value(part, context, known);

    const bool is_condition =
        part.tag == "condition" && (element.find("leftvalue") != nullptr || element.find("conditions") != nullptr);
    if (is_condition) {
      context = {Holder::condition};
    } else if (context.holder != Holder::condition) {
      classify(part, parent, context, known);
    }
    read_children(part, context);

    if (is_condition) {
      part.is_phrase = part.is_whole = true;
      part.shown = phrase_of_condition(part);
    } else if (part.subject) {
      identify_subject(part);
    } else if (part.listing != Listing::single) {
      take_key(part, conventional_key(part));
    }
    sum_up(part);
    return part;
  }

  /// Finds whether the part is an item of a list, and makes `context` that of its children.
  void classify(Part& part, const Part& parent, Context& context, const Known& known) {
    const Element& element = *part.element;
    if (known.is(Use::list)) {
      part.subject = known.convention->subject;
      part.listing = part.subject == Subject::hop ? Listing::ordered : Listing::unordered;
      context = {holder_of(*part.subject)};
      if (part.is_node()) context.declared = reader_.settings_of(document_.kind(), element.text_at("type"));
    } else if (parent.subject == Subject::document && part.tag == "info") {
      context.path.clear();
    } else if (parent.tag.ends_with("-log-table") && part.tag == "field") {
      // Each version of Kettle writes the columns that it knows, so one that is as usual is the same as none.
      context.log_table = parent.tag;
      context.log_column = element.text_at("id");
      context.path += fmt::format(" {}", masked(context.log_column));
      part.group += fmt::format("\n{}", context.log_column);
    } else if (part.tag != "item") {  // The cells of a row are told apart only by their places.
      const bool is_declared = known.is(Setting::Shape::list);
      part.listing = conventional_listing(parent.tag, part.tag, !element.children.empty());
      if (is_declared && part.listing == Listing::single) part.listing = Listing::ordered;
      if (part.listing != Listing::single) context = {};
      if (is_declared) context.declared = known.setting->items;
    }
  }

  void read_value(Part& part, const Context& context, const Known& known) const {
    const Element& element = *part.element;
    if (known.convention != nullptr) part.usual = known.convention->usual;
    if (known.setting != nullptr) part.usual = known.setting->default_value;
    if (!context.log_table.empty()) part.usual = usual_of_log_column(context.log_table, context.log_column, part.tag);

    const bool is_indentation = trimmed(element.text).empty() && element.text.find('\n') != std::string::npos &&
                                !known.is(Setting::Shape::text) && !may_hold_line_break(part.tag);
    if (!element.children.empty()) {
      part.value = trimmed(element.text);
      part.shown = masked(part.value);
    } else if (!is_indentation) {
      part.value = value_of(part, known);
      part.shown = shown_text(element);
    }
    auto attributes = element.attributes;
    std::ranges::sort(attributes);
    for (const auto& [name, value] : attributes) {
      part.value += fmt::format(" {}={:?}", name, value);
      part.shown += fmt::format(" {}=\"{}\"", name, names_secret(name) ? hidden("") : masked(value));
    }
    part.is_whole = !attributes.empty();
  }

  static std::string value_of(const Part& part, const Known& known) {
    using Shape = Setting::Shape;
    std::string value = part.element->text;
    if (known.is(Shape::flag) || known.is(Use::flag)) {
      value = part.element->flag_at("", part.usual == "Y") ? "Y" : "N";
    } else if (holds_script(part.tag) || (known.setting != nullptr && (known.setting->about.role == Role::sql ||
                                                                       known.setting->about.role == Role::script))) {
      value = with_lf(value);
    } else if (names_secret(part.tag)) {
      value = deobfuscate(value);
    }
    const bool is_usual = value == part.usual || (known.is(Shape::unsupported) && value == "N") ||
                          (known.is(Shape::choice) && equal_ignoring_ascii_case(value, part.usual));
    return is_usual ? "" : value;
  }

  std::string shown_text(const Element& element) const {
    const auto secret = std::ranges::lower_bound(secrets_, element.inner.begin, {},
                                                 [](const FoundSecret& found) { return found.span.begin; });
    if (secret == secrets_.end() || secret->span.begin >= element.inner.end) return element.text;
    return secret->value == element.text ? hidden(element.text) : masked(element.text);
  }

  static void take_key(Part& part, const Part& key) {
    part.key = key.value;
    part.name = key.shown;
  }

  void identify_subject(Part& part) const {
    const Element& element = *part.element;
    if (part.subject == Subject::hop) {
      part.group += key_of_box(element, "from", "from_nr");
      part.key = key_of_box(element, "to", "to_nr");
      part.name = part.child("to").shown;
      part.label = fmt::format("Hop '{}' → '{}'", part.child("from").shown, part.name);
      part.value = part.shown = phrase_of_hop(element, document_.kind());
      part.is_phrase = part.is_whole = true;
      return;
    }
    if (part.subject == Subject::note) {
      take_key(part, part.child("note"));
      part.name = opening_of(part.name);
    } else {
      take_key(part, part.child(part.subject == Subject::error_handling ? "source_step" : "name"));
    }
    if (part.is_node()) {
      part.key = key_of_box(element, "name", part.subject == Subject::entry ? "nr" : "no copies");
      const std::string& id = part.child("type").shown;
      if (!id.empty()) part.label = id;
      if (const NodeType* type = reader_.types().find(document_.kind(), id)) part.label = type->label;
    }
    part.label += fmt::format(" '{}'", part.name);
  }

  /// Steps that read several files write each one's name, mask and so on in turn, with no element around them.
  void gather_file_rows(Part& file) {
    std::vector<Part> children;
    for (Part& child : file.children) {
      const bool continues =
          !children.empty() && children.back().tag == "file row" &&
          (child.tag.ends_with("filemask") || child.tag == "file_required" || child.tag == "include_subfolders");
      if (child.tag == "name") {
        children.push_back({.element = child.element, .outer = child.outer, .tag = "file row", .group = "file row"});
        children.back().label = "File";
        children.back().listing = Listing::ordered;
        take_key(children.back(), child);
      } else if (!continues) {
        children.push_back(std::move(child));
        continue;
      }
      Part& row = children.back();
      row.inner = row.outer = {row.outer.begin, child.outer.end};
      row.children.push_back(std::move(child));
    }
    for (Part& child : children) {
      if (child.tag == "file row") sum_up(child);
    }
    file.children = std::move(children);
  }

  void sum_up(Part& part) {
    Parts children;
    for (const Part& child : part.children) {
      if (part.subject != Subject::hop) children.push_back(&child);
    }
    std::ranges::stable_sort(children, {}, [](const Part* child) {
      const std::string_view key = child->listing == Listing::unordered ? std::string_view(child->key) : "";
      return std::tuple<std::string_view, std::string_view>(child->group, key);
    });
    part.meaning = number_(sum(part, children, [](const Part& child) { return child.is_layout ? 0 : child.meaning; }));
    part.with_layout = number_(sum(part, children, [](const Part& child) { return child.with_layout; }));
  }

  /// A text that is equal for equal parts. An empty child counts only for pushing a later one of its group along.
  static std::string sum(const Part& part, const Parts& children, int (*number_of)(const Part&)) {
    std::string text;
    if (!part.value.empty() || (part.listing != Listing::single && part.tag != "file row")) {
      text = fmt::format("{}{}{}{}", part.key, '\0', part.value, '\0');
    }
    std::size_t place = 0;
    for (std::size_t index = 0; index < children.size(); ++index) {
      const Part& child = *children[index];
      place = index > 0 && children[index - 1]->group == child.group ? place + 1 : 0;
      if (const int number = number_of(child); number != 0)
        text += fmt::format("\1{}\2{}={}", child.group, place, number);
    }
    return text;
  }

  const Document& document_;
  Reader& reader_;
  Numbering& number_;
  std::vector<FoundSecret> secrets_;
};

}  // namespace

std::unique_ptr<const Reading> Reader::read(std::string_view bytes, std::string source) {
  auto reading = std::make_unique<Reading>(bytes, std::move(source));
  reading->root = PartBuilder(reading->document, *this, numbering_).root();
  return reading;
}

std::span<const Setting> Reader::settings_of(Kind document, std::string_view type) {
  const NodeType* found = types_.find(document, type);
  if (found == nullptr) return {};
  const auto [place, added] = settings_.try_emplace(found);
  if (added) place->second = found->settings();
  return place->second;
}

}  // namespace samovar::meta
