#include "repo-server/store/search.h"

#include <algorithm>
#include <map>

#include "meta/text.h"
#include "repo-server/store/blobs.h"
#include "repo-server/store/refusal.h"
#include "repo-server/store/searchable.h"
#include "repo-server/store/snapshot.h"

namespace samovar::store {
namespace {

constexpr std::size_t max_text_bytes = 1024;
constexpr std::size_t max_sifting_words = 4;
constexpr std::size_t max_matches_in_artifact = 100;
/// A page ends after reading so many, even if few of them matched.
constexpr std::size_t max_candidates_read = 5000;
constexpr std::size_t candidates_at_once = 32;
constexpr std::size_t excerpt_before = 60;
constexpr std::size_t excerpt_bytes = 200;
constexpr std::string_view blanks = " \t\r\n";

/// The text to look for, case-folded and cut at its blanks.
class Phrase {
 public:
  explicit Phrase(std::string_view text) : folded_(meta::name_key(meta::trimmed(text))) {
    each_word(folded_, [&](std::string_view word) { words_.push_back(word); });
    if (words_.empty()) throw Refusal(Reason::bad_request, "the text to search for needs a letter or a digit");
    std::ranges::sort(words_, std::greater(), &std::string_view::size);
    words_.resize(std::min(words_.size(), max_sifting_words));
  }
  Phrase(const Phrase&) = delete;

  /// The longest. Whatever holds the phrase has each of them in one of its own words.
  const std::vector<std::string_view>& words() const { return words_; }

  /// In case-folded text.
  std::size_t find(std::string_view text, std::size_t from = 0) const {
    const std::string_view first = std::string_view(folded_).substr(0, folded_.find_first_of(blanks));
    while ((from = text.find(first, from)) != std::string_view::npos && !begins(text.substr(from))) ++from;
    return from;
  }

  /// Not if it is all in the names above, or whatever a matching directory holds would match.
  bool is_in_name(const meta::Path& path) const {
    const std::size_t name_at = path.key().rfind('/') + 1;
    return find(path.key(), name_at - std::min(name_at, folded_.size() - 1)) != std::string::npos;
  }

 private:
  bool begins(std::string_view text) const {
    for (std::string_view rest = folded_;;) {
      const std::string_view piece = rest.substr(0, rest.find_first_of(blanks));
      if (!text.starts_with(piece)) return false;
      if (piece.size() == rest.size()) return true;
      const std::size_t next = text.find_first_not_of(blanks, piece.size());
      if (next == piece.size() || next == std::string_view::npos) return false;
      text.remove_prefix(next);
      rest.remove_prefix(rest.find_first_not_of(blanks, piece.size()));
    }
  }

  std::string folded_;
  std::vector<std::string_view> words_;
};

struct Candidate {
  std::string path;
  bool name_matches = false;
  Id blob = 0;  ///< If its words say that it may match.
  std::int64_t size = 0;
};

/// By key. The database sifts by words, so that only likely files are read.
std::map<std::string, Candidate> find_candidates(Connection& sql, const Phrase& phrase, Revision revision,
                                                 const std::function<bool(const meta::Path&)>& is_wanted) {
  const auto select = [&](std::string_view statement, std::string_view column) {
    std::string all_words;
    std::vector<Value> values{revision, revision};
    for (const std::string_view word : phrase.words()) {
      all_words += (all_words.empty() ? "" : " and ") + fmt::format(fmt::runtime(sql.dialect().contains), column);
      values.emplace_back(Bytes{word});
    }
    return sql.run(fmt::format(fmt::runtime(statement), "v.revision <= ? and v.until_revision > ?", all_words), values);
  };
  std::map<std::string, Candidate> candidates;
  for (const Row& row : select("select v.path, v.blob_id, v.size from sv_outline o cross join sv_version v "
                               "where v.blob_id = o.blob_id and {} and (o.words is null or ({}))",
                               "o.words")) {
    const meta::Path path(row.text(0));
    if (is_wanted(path)) candidates[path.key()] = {path.text(), false, row.integer(1), row.integer(2)};
  }
  for (const Row& row :
       select("select v.path from sv_place p cross join sv_version v where v.place_id = p.id and {} and {}",
              "p.path_key")) {
    const meta::Path path(row.text(0));
    if (!is_wanted(path) || !phrase.is_in_name(path)) continue;
    Candidate& candidate = candidates[path.key()];
    candidate.path = path.text();
    candidate.name_matches = true;
  }
  return candidates;
}

/// The part of a line around a byte, cut between characters.
std::string excerpt_of(std::string_view line, std::size_t at) {
  const auto boundary = [&](std::size_t index) {
    while (index < line.size() && (static_cast<unsigned char>(line[index]) & 0xC0) == 0x80) ++index;
    return std::min(index, line.size());
  };
  const std::size_t begin = line.size() <= excerpt_bytes ? 0 : boundary(at - std::min(at, excerpt_before));
  const std::size_t end = boundary(begin + excerpt_bytes);
  return fmt::format("{}{}{}", begin > 0 ? "…" : "", meta::trimmed(line.substr(begin, end - begin)),
                     end < line.size() ? "…" : "");
}

/// One match for each line of `text` in which the phrase begins. `place` has the first line's number.
void match_lines(const Phrase& phrase, std::string_view text, Match place, std::int64_t last_line,
                 std::vector<Match>& matches) {
  // Folding can change a line's length, but not the number of lines.
  const std::string folded = meta::name_key(text);
  std::size_t line_start = 0;
  for (std::size_t at = phrase.find(folded); at != std::string::npos && matches.size() < max_matches_in_artifact;
       at = phrase.find(folded, folded.find('\n', at))) {
    for (std::size_t end = 0; (end = folded.find('\n', line_start)) < at; line_start = end + 1) {
      text.remove_prefix(text.find('\n') + 1);
      place.line = std::min(place.line + 1, last_line);
    }
    place.excerpt = excerpt_of(text.substr(0, text.find('\n')), at - line_start);
    matches.push_back(place);
  }
}

std::vector<Match> match_content(const Phrase& phrase, const std::string& path, std::string_view bytes) {
  std::vector<Match> matches;
  const std::unique_ptr<meta::Document> document = as_document(bytes);
  if (!document) {
    match_lines(phrase, as_text(bytes), {.path = path, .line = 1}, forever, matches);
    return matches;
  }
  each_passage(*document, [&](const Passage& passage) {
    const meta::Element& element = passage.element;
    if (phrase.find(meta::name_key(element.text)) == std::string::npos) return;
    // A line end that is spelt as an entity is none in the file.
    const std::int64_t last_line = element.line + std::ranges::count(document->xml().text(element.inner), '\n');
    const std::string node(passage.node != nullptr ? passage.node->name : "");
    match_lines(phrase, element.text, {path, node, std::string(passage.setting), element.line}, last_line, matches);
  });
  return matches;
}

/// Reads the blobs of the first few candidates.
std::map<Id, std::string> read_ahead(Repository& repository, std::span<const Candidate> candidates) {
  std::vector<Id> ids;
  std::int64_t bytes = 0;
  for (const Candidate& candidate : candidates) {
    if (ids.size() == candidates_at_once || bytes >= blob_batch_bytes) break;
    if (candidate.blob != 0) ids.push_back(candidate.blob);
    bytes += candidate.size;
  }
  std::map<Id, std::string> blobs;
  repository.database().read([&](Connection& sql) { blobs = read_blobs(sql, ids); });
  return blobs;
}

}  // namespace

SearchPage search(Repository& repository, const Caller& caller, const SearchRequest& request) {
  require_text("the text to search for", request.text, max_text_bytes);
  const Phrase phrase(request.text);
  const Snapshot snapshot(repository, caller, request.revision);
  snapshot.find(request.directory);
  const auth::Access access = caller.access.in(snapshot.revision());
  const auto is_wanted = [&](const meta::Path& path) {
    return path > request.after && path.is_within(request.directory) && access.allows(auth::Right::read, path);
  };
  std::vector<Candidate> candidates;
  repository.database().read([&](Connection& sql) {
    for (auto& [key, candidate] : find_candidates(sql, phrase, snapshot.revision(), is_wanted)) {
      candidates.push_back(std::move(candidate));
    }
  });

  SearchPage page{snapshot.revision()};
  std::map<Id, std::string> blobs;
  std::int64_t found = 0;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (found == request.limit || index == max_candidates_read) {
      page.next = candidates[index - 1].path;
      break;
    }
    const Candidate& candidate = candidates[index];
    const std::size_t before = page.matches.size();
    if (candidate.name_matches) page.matches.push_back({.path = candidate.path});
    if (candidate.blob != 0) {
      if (!blobs.contains(candidate.blob)) blobs = read_ahead(repository, std::span(candidates).subspan(index));
      std::ranges::move(match_content(phrase, candidate.path, blobs.at(candidate.blob)),
                        std::back_inserter(page.matches));
    }
    if (page.matches.size() > before) ++found;
  }
  return page;
}

}  // namespace samovar::store
