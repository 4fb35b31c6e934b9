#include "meta/document.h"

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

Kind kind_of(const Element& root, std::string_view source) {
  if (const auto kind = kind_with_root_tag(root.name)) return *kind;
  throw UserError("{}:{}: <{}> does not start a Kettle file", source, root.line, root.name);
}

int copy_at(const Element& element, std::string_view path) {
  return parse_integer<int>(element.text_at(path)).value_or(0);
}

Hop::When when_followed(const Element& hop) {
  if (hop.flag_at("unconditional")) return Hop::When::always;
  return hop.flag_at("evaluation", true) ? Hop::When::on_true : Hop::When::on_false;
}

}  // namespace

Document::Document(std::string_view bytes, std::string source)
    : source_(std::move(source)), xml_(bytes, source_), kind_(kind_of(root(), source_)) {
  const bool is_job = kind_ == Kind::job;
  for (const Element* node : root().find_all(is_job ? "entries/entry" : "step")) {
    nodes_.push_back({node->text_at("name"), node->text_at("type"), is_job ? copy_at(*node, "nr") : 0, node});
  }
  for (const Element* hop : root().find_all(is_job ? "hops/hop" : "order/hop")) {
    hops_.push_back({hop->text_at("from"), hop->text_at("to"), copy_at(*hop, "from_nr"), copy_at(*hop, "to_nr"),
                     hop->flag_at("enabled", true), is_job ? when_followed(*hop) : Hop::When::always, hop});
  }
}

void Document::require_kind(Kind wanted) const {
  if (kind_ != wanted) throw UserError("{} is a {}, not a {}", source_, name_of(kind_), name_of(wanted));
}

const Element& Document::info() const {
  const Element* info = kind_ == Kind::transformation ? root().find("info") : nullptr;
  return info != nullptr ? *info : root();
}

std::vector<Parameter> Document::parameters() const {
  std::vector<Parameter> parameters;
  for (const Element* parameter : info().find_all("parameters/parameter")) {
    parameters.push_back(
        {parameter->text_at("name"), parameter->text_at("default_value"), parameter->text_at("description")});
  }
  return parameters;
}

}  // namespace samovar::meta
