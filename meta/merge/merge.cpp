#include "meta/merge/merge.h"

#include <algorithm>

#include <fmt/core.h>

#include "meta/diff/files.h"
#include "meta/diff/lines.h"
#include "meta/merge/graph_merge.h"
#include "meta/merge/line_merge.h"
#include "meta/merge/tree_merge.h"

namespace samovar::meta {
namespace {

/// One of the versions, as the merge goes on editing it.
class Draft {
 public:
  Draft(Reader& reader, const FileVersion& file) : reader_(reader), name_(file.name) { load(std::string(file.bytes)); }

  const std::string& bytes() const { return bytes_; }
  const Reading& reading() const { return *reading_; }
  const Document& document() const { return reading_->document; }
  const Graph& graph() const { return *graph_; }

  void apply(const Graph::Edits& edits) {
    if (!edits.empty()) load(graph_->edited(edits));
  }

 private:
  void load(std::string bytes) {
    bytes_ = std::move(bytes);
    graph_.reset();
    reading_.reset();
    reading_ = reader_.read(bytes_, name_);
    graph_.emplace(*reading_, reader_);
  }

  Reader& reader_;
  std::string name_;
  std::string bytes_;
  std::unique_ptr<const Reading> reading_;
  std::optional<Graph> graph_;
};

std::string merge_documents(const Trio<const FileVersion&>& files, const NodeTypes& types, const Arbiter& arbiter) {
  Reader reader(types);
  Draft base(reader, files.base);
  Draft ours(reader, files.ours);
  Draft theirs(reader, files.theirs);
  ours.document().require_kind(base.document().kind());
  theirs.document().require_kind(base.document().kind());
  if (theirs.reading().root.with_layout == base.reading().root.with_layout) return ours.bytes();

  const auto apply = [&](const Trio<Graph::Edits>& edits) {
    base.apply(edits.base);
    ours.apply(edits.ours);
    theirs.apply(edits.theirs);
  };
  std::set<std::string> renamed;
  apply(agree_on_names({base.graph(), ours.graph(), theirs.graph()}, arbiter, renamed));
  apply(agree_on_flow({base.graph(), ours.graph(), theirs.graph()}, arbiter, renamed));

  Draft merged(reader, {merge_trees(base.reading(), ours.reading(), theirs.reading(), arbiter), files.ours.name});
  merged.apply(untie_loops(merged.document(), ours.document(), theirs.document(), arbiter));
  return merged.bytes();
}

std::string merge_plain_files(const Trio<const FileVersion&>& files, const Arbiter& arbiter) {
  const Versions all{&files.base, &files.ours, &files.theirs};
  const Trio<std::string> shown{masked(files.base, all), masked(files.ours, all), masked(files.theirs, all)};
  const Trio<Lines> lines{lines_of(shown.base), lines_of(shown.ours), lines_of(shown.theirs)};
  const auto text = [](const Lines& of, Span span) {
    std::string joined;
    for (std::size_t line = span.begin; line < std::min(span.end, of.size()); ++line) joined += with_lf(of[line]);
    if (joined.ends_with('\n')) joined.pop_back();
    return span.begin == span.end ? "(none)" : joined;
  };
  return merge_lines(files.base.bytes, files.ours.bytes, files.theirs.bytes, [&](const LineClash& clash) {
    return arbiter.takes_theirs({{.title = fmt::format("Line {}", clash.ours.begin + 1)},
                                 text(lines.base, clash.base),
                                 text(lines.ours, clash.ours),
                                 text(lines.theirs, clash.theirs)});
  });
}

std::string merged_bytes(const Trio<const FileVersion&>& files, const NodeTypes& types, const Arbiter& arbiter) {
  const auto& [base, ours, theirs] = files;
  if (theirs.bytes == base.bytes || theirs.bytes == ours.bytes) return std::string(ours.bytes);
  if (ours.bytes == base.bytes) return std::string(theirs.bytes);
  if (base.bytes.empty()) {
    const Conflict conflict{{.title = "The whole file"}, "(none)", "added", "added, with other content"};
    return std::string(!diff(ours, theirs, types).empty() && arbiter.takes_theirs(conflict) ? theirs.bytes
                                                                                            : ours.bytes);
  }
  if (are_kettle_files({&base, &ours, &theirs})) return merge_documents(files, types, arbiter);
  if (!are_binary({&base, &ours, &theirs})) return merge_plain_files(files, arbiter);
  const Conflict conflict{{.title = "Binary content"}, "", "changed", "changed in another way"};
  return std::string(arbiter.takes_theirs(conflict) ? theirs.bytes : ours.bytes);
}

}  // namespace

bool Merged::is_resolved() const {
  return std::ranges::all_of(conflicts, [](const Conflict& conflict) { return conflict.chosen.has_value(); });
}

bool Arbiter::takes_theirs(Conflict conflict) const {
  if (choose_) conflict.chosen = choose_(conflict);
  return conflicts_.emplace_back(std::move(conflict)).chosen == Side::theirs;
}

Merged merge(const FileVersion& base, const FileVersion& ours, const FileVersion& theirs, const NodeTypes& types,
             const Chooser& choose) {
  Merged merged;
  merged.bytes = merged_bytes({base, ours, theirs}, types, Arbiter(choose, merged.conflicts));
  return merged;
}

}  // namespace samovar::meta
