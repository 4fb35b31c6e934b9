#include "cli/importing/earlier_imports.h"

#include "meta/document.h"
#include "meta/text.h"

namespace samovar::cli {
namespace {

constexpr std::string_view stamp_start = "<!-- Imported from Kettle's id ";

/// Takes the stamp out of a file's second line, and returns its id.
std::optional<std::int64_t> take_stamp(std::string& bytes) {
  const std::size_t begin = bytes.find('\n') + 1;
  const std::size_t end = bytes.find('\n', begin);
  if (end == std::string::npos || !std::string_view(bytes).substr(begin).starts_with(stamp_start)) return std::nullopt;
  const std::string line = bytes.substr(begin, end - begin);
  if (!meta::trimmed(line).ends_with("-->")) return std::nullopt;
  bytes.erase(begin, end + 1 - begin);
  return meta::parse_integer<std::int64_t>(meta::split(std::string_view(line).substr(stamp_start.size()), ',').front());
}

}  // namespace

KettleVersion::KettleVersion(std::int64_t kettle_id, std::string file, const meta::Path& path,
                             const meta::Path& destination)
    : id(kettle_id), bytes(std::move(file)) {
  const meta::Document document(bytes, path.text());
  const std::string_view name = document.name();
  const std::string_view directory = document.info().text_at("directory");
  place = destination / meta::Path(fmt::format("{}/{}{}", directory, name, meta::extension_of(document.kind()))).text();
  created = document.info().text_at("created_date");
}

std::string KettleVersion::stamped(std::int64_t revision) const {
  return std::string(bytes).insert(bytes.find('\n') + 1,
                                   fmt::format("{}{}, on top of revision {} -->\n", stamp_start, id, revision));
}

bool KettleVersion::is_same_object(const KettleVersion& other) const {
  return id == other.id && place.kind() == other.place.kind() && created == other.created;
}

meta::Path base_file_of(const meta::Path& artifact) { return meta::Path(artifact.text() + ".imported.xml"); }

EarlierImports::EarlierImports(Client& client, meta::Path destination, std::string_view mark)
    : client_(client), destination_(std::move(destination)), revision_(client.get("/head").number("revision")) {
  for (const Json& commit : history(destination_)) {
    if (commit.text("message").ends_with(mark)) imports_.insert(commit.number("revision"));
  }
  const Client::Query query{
      {"path", destination_.text()}, {"revision", std::to_string(revision_)}, {"secrets", "true"}};
  finds([&] {
    client_.export_records(query, [&](const Json& entry, std::optional<std::string_view> bytes) {
      entries_[meta::Path(entry.text("path"))] = {entry.number("revision"), entry.number("version"),
                                                  std::string(bytes.value_or(""))};
    });
  });
}

std::vector<Json> EarlierImports::history(const meta::Path& path) const {
  std::vector<Json> commits;
  const Client::Query query{{"path", path.text()}, {"revision", std::to_string(revision_)}};
  finds([&] { commits = client_.newest("/history", "commits", query).items; });
  return commits;
}

std::optional<std::string> EarlierImports::content(const meta::Path& path, std::int64_t revision) const {
  if (revision == revision_ && path.is_within(destination_)) {
    return has(path) ? std::optional(stored(path)) : std::nullopt;
  }
  std::optional<std::string> bytes;
  finds([&] {
    bytes = client_.content({{"path", path.text()}, {"revision", std::to_string(revision)}, {"secrets", "true"}}).bytes;
  });
  return bytes;
}

std::optional<std::string> EarlierImports::bytes_at(const meta::Path& path) const {
  std::optional<std::string> bytes = content(path, revision_);
  if (bytes) take_stamp(*bytes);
  return bytes;
}

std::optional<KettleVersion> EarlierImports::version_in(std::optional<std::string> bytes,
                                                        const meta::Path& path) const {
  if (!bytes) return std::nullopt;
  const std::optional<std::int64_t> id = take_stamp(*bytes);
  if (!id) return std::nullopt;
  return KettleVersion(*id, std::move(*bytes), path, destination_);
}

std::optional<EarlierImports::Trace> EarlierImports::trace(const meta::Path& path) const {
  if (has(path) && !has(base_file_of(path))) {
    const Entry& entry = entries_.at(path);
    if (imports_.contains(entry.revision)) {
      if (auto base = version_in(entry.bytes, path)) return Trace{std::move(*base), path, bytes_at(path)};
    } else if (entry.version == 1) {
      return std::nullopt;
    }
  }
  const std::vector<Json> commits = history(path);
  if (commits.empty()) return std::nullopt;
  const auto path_in = [](const Json& commit) { return meta::Path(commit.object("change").text("path")); };
  const meta::Path last = path_in(commits.front());
  const std::string action = commits.front().object("change").text("action");
  const bool is_deleted = action == "deleted" || action == "purged";
  if (is_deleted && imports_.contains(commits.front().number("revision"))) return std::nullopt;
  const std::optional<std::string> now = is_deleted ? std::nullopt : bytes_at(last);

  // A base file stays behind when its artifact alone is moved.
  std::set<meta::Path> places;
  for (const Json& commit : commits) {
    if (!places.insert(path_in(commit)).second) continue;
    const meta::Path file = base_file_of(path_in(commit));
    if (path_in(commit) != last && has(path_in(commit))) continue;
    if (auto base = version_in(content(file, revision_), file)) return Trace{std::move(*base), last, now, file};
  }
  for (const Json& commit : commits) {
    if (!imports_.contains(commit.number("revision"))) continue;
    auto base = version_in(content(path_in(commit), commit.number("revision")), last);
    if (base) return Trace{std::move(*base), last, now};
  }
  return std::nullopt;
}

std::vector<EarlierImports::Trace> EarlierImports::traces(const std::set<meta::Path>& places) const {
  std::vector<Trace> found;
  if (imports_.empty()) return found;
  for (const auto& [path, entry] : entries_) {
    if (path.kind() == meta::Kind::file || entry.bytes.empty()) continue;
    if (std::optional<Trace> one = trace(path)) found.push_back(std::move(*one));
  }
  for (const meta::Path& path : places) {
    std::optional<Trace> one = has(path) ? std::nullopt : trace(path);
    if (one && (!one->bytes || !has(one->path))) found.push_back(std::move(*one));
  }
  return found;
}

}  // namespace samovar::cli
