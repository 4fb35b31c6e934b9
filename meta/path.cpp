#include "meta/path.h"

#include <algorithm>
#include <array>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

struct KindFacts {
  Kind kind;
  std::string_view name;
  std::string_view extension;
  std::string_view root_tag;
};

constexpr auto kinds = std::to_array<KindFacts>({
    {Kind::transformation, "transformation", ".ktr", "transformation"},
    {Kind::job, "job", ".kjb", "job"},
    {Kind::connection, "connection", ".kdb", "connection"},
    {Kind::slave_server, "slave server", ".ksl", "slaveserver"},
    {Kind::partition_schema, "partition schema", ".kps", "partitionschema"},
    {Kind::cluster_schema, "cluster schema", ".kcs", "clusterschema"},
    {Kind::file, "file", "", ""},
});

const KindFacts& facts_of(Kind kind) { return *std::ranges::find(kinds, kind, &KindFacts::kind); }

}  // namespace

std::string_view name_of(Kind kind) { return facts_of(kind).name; }
std::string_view extension_of(Kind kind) { return facts_of(kind).extension; }
std::string_view root_tag_of(Kind kind) { return facts_of(kind).root_tag; }

std::optional<Kind> kind_with_root_tag(std::string_view tag) {
  const auto* found = std::ranges::find(kinds, tag, &KindFacts::root_tag);
  return found != kinds.end() ? std::optional(found->kind) : std::nullopt;
}

Path::Path(std::string_view text) : text_() {
  if (std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; })) {
    throw UserError("the path {:?} holds a control character", text);
  }
  std::string slashed(text);
  std::ranges::replace(slashed, '\\', '/');
  for (const std::string_view part : split(slashed, '/')) {
    if (part.size() > max_name_bytes) throw UserError("the name '{:.40}…' is over {} bytes long", part, max_name_bytes);
    if (part == "..") {
      if (text_.empty()) throw UserError("the path '{}' leads out of the repository", text);
      text_.resize(text_.rfind('/'));
    } else if (!part.empty() && part != ".") {
      text_.append("/").append(part);
    }
  }
  if (text_.empty()) text_ = "/";
  if (text_.size() > max_path_bytes) throw UserError("the path '{:.40}…' is over {} bytes long", text_, max_path_bytes);
  key_ = name_key(text_);
}

std::string_view Path::name() const { return std::string_view(text_).substr(text_.rfind('/') + 1); }

std::string_view Path::stem() const { return name().substr(0, name().size() - extension_of(kind()).size()); }

Kind Path::kind() const {
  const std::string_view ending = name().substr(std::min(name().rfind('.'), name().size()));
  const auto* found = std::ranges::find_if(
      kinds, [&](const KindFacts& facts) { return equal_ignoring_ascii_case(facts.extension, ending); });
  return found != kinds.end() ? found->kind : Kind::file;
}

bool Path::is_within(const Path& directory) const {
  return directory.is_root() || *this == directory || key_.starts_with(directory.key_ + "/");
}

}  // namespace samovar::meta
