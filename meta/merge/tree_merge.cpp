#include "meta/merge/tree_merge.h"

#include <algorithm>

#include <fmt/core.h>

#include "meta/diff/lines.h"
#include "meta/diff/pairing.h"
#include "meta/diff/splice.h"
#include "meta/merge/line_merge.h"
#include "meta/merge/list_plan.h"

namespace samovar::meta {
namespace {

/// What takes the place of our part. Nothing if ours stays, and empty if it goes.
using Markup = std::optional<std::string>;

/// The edits to the children of one of our parts.
struct Splicing {
  std::size_t limit = 0;   ///< Where the children begin.
  std::size_t anchor = 0;  ///< Where one that we lack goes.
  std::vector<Edit> edits;
};

/// A grid's rows have a cell for each field, so one side's new rows do not fit the other's new columns.
bool rows_miss_new_columns(const Part& base, const Part& columns, const Part& rows) {
  if (!base.is_node() || base.child("data").meaning == rows.child("data").meaning) return false;
  const std::vector<Part>& before = base.child("fields").children;
  const std::vector<Part>& after = columns.child("fields").children;
  if (before.size() != after.size()) return true;
  int displaced = 0;
  for (std::size_t index = 0; index < before.size(); ++index)
    displaced += before[index].key != after[index].key ? 1 : 0;
  return displaced > 1;
}

bool must_stay_whole(const Part& base, const Part& ours, const Part& theirs) {
  return !base.exists() || !is_edit_of(base, ours) || !is_edit_of(base, theirs) ||
         rows_miss_new_columns(base, ours, theirs) || rows_miss_new_columns(base, theirs, ours);
}

bool has_lines(const Part& part) { return part.value.find('\n') != std::string::npos; }

std::string item_text(const Part& item) {
  if (!item.exists()) return "(none)";
  const std::string summary = summary_of(item);
  if (item.is_node()) return summary.empty() ? item.label : item.label + ": " + summary;
  return item.subject || item.name.empty() ? summary : fmt::format("'{}' {}", item.name, summary);
}

class TreeMerger {
 public:
  TreeMerger(std::string_view ours, std::string_view theirs, const Arbiter& arbiter)
      : ours_(ours), theirs_(theirs), arbiter_(arbiter), is_crlf_(ours.find("\r\n") != std::string_view::npos) {}

  Markup merge_children(const Part& base, const Part& ours, const Part& theirs, const Site& site) {
    Splicing splicing{ours.inner.begin, ours.inner.begin};
    for (const Group& group : group_children(theirs, base, ours)) {
      const auto& [their_parts, base_parts, our_parts] = group.versions;
      if (group.shape() == Group::Shape::list) {
        merge_list(group, site, splicing);
      } else if (group.shape() == Group::Shape::cells) {
        merge_cells(group, site, splicing);
      } else if (const Part& old = part_at(base_parts, 0), &our = part_at(our_parts, 0),
                 &their = part_at(their_parts, 0);
                 has_news(old, our, their)) {
        const bool is_split = group.is_branch() && !group.sample().is_layout && (our.exists() || old.with_layout != 0);
        place(is_split ? merge_children(old, our, their, site)
                       : merge_whole(old, our, their, site_of_setting(site, group.sample())),
              our, their, splicing);
      }
      if (!our_parts.empty()) splicing.anchor = our_parts.back()->outer.end;
    }
    if (splicing.edits.empty()) return std::nullopt;
    if (ours.inner.begin != ours.outer.end) return spliced(ours_, ours.outer, std::move(splicing.edits));
    // Ours is missing, or is `<tag/>`.
    return fmt::format("<{0}>{1}{2}</{0}>", theirs.element->name, spliced(ours_, ours.inner, std::move(splicing.edits)),
                       their_text(with_indentation(theirs_, {theirs.inner.end, theirs.inner.end})));
  }

 private:
  static bool has_news(const Part& base, const Part& ours, const Part& theirs) {
    return theirs.with_layout != base.with_layout && theirs.with_layout != ours.with_layout;
  }

  std::string in_our_style(std::string_view markup) const { return is_crlf_ ? with_crlf(markup) : with_lf(markup); }
  std::string their_text(Span span) const { return in_our_style(theirs_.substr(span.begin, span.end - span.begin)); }

  void insert(std::size_t at, const Part& theirs, const std::string& markup, Splicing& splicing) const {
    const Span indentation = with_indentation(theirs_, {theirs.outer.begin, theirs.outer.begin});
    splicing.edits.push_back({{at, at}, their_text(indentation) + markup});
  }

  void remove(const Part& ours, Splicing& splicing) const {
    splicing.edits.push_back({with_indentation(ours_, ours.outer, splicing.limit)});
  }

  void place(const Markup& markup, const Part& ours, const Part& theirs, Splicing& splicing) const {
    if (!markup) return;
    if (!ours.exists()) return insert(splicing.anchor, theirs, *markup, splicing);
    if (markup->empty()) return remove(ours, splicing);
    splicing.edits.push_back({ours.outer, *markup});
  }

  /// Two layouts are not worth a question: ours stays.
  Markup merge_whole(const Part& base, const Part& ours, const Part& theirs, const Site& site) {
    if (!has_news(base, ours, theirs)) return std::nullopt;
    if (ours.with_layout == base.with_layout) return their_text(theirs.outer);
    if (ours.is_layout || theirs.is_layout || theirs.meaning == base.meaning || theirs.meaning == ours.meaning) {
      return std::nullopt;
    }
    if (ours.meaning == base.meaning) return their_text(theirs.outer);
    if (Markup merged = merge_text(base, ours, theirs)) return merged;

    Conflict conflict{site, summary_of(base, ours), summary_of(ours, theirs), summary_of(theirs, ours)};
    if (ours.listing != Part::Listing::single) conflict = {site, item_text(base), item_text(ours), item_text(theirs)};
    if (has_lines(ours) || has_lines(theirs)) {
      conflict.hunks = diff_lines({ours.value, ours.shown}, {theirs.value, theirs.shown});
    }
    return arbiter_.takes_theirs(std::move(conflict)) ? Markup(their_text(theirs.outer)) : std::nullopt;
  }

  /// Nothing unless the parts are texts whose lines merge.
  Markup merge_text(const Part& base, const Part& ours, const Part& theirs) const {
    const auto is_text = [](const Part& part) { return has_lines(part) && part.children.empty() && !part.is_whole; };
    if (!is_text(base) || !is_text(ours) || !is_text(theirs)) return std::nullopt;
    bool clashes = false;
    const std::string text = merge_lines(base.element->text, ours.element->text, theirs.element->text,
                                         [&](const LineClash& /*clash*/) { return clashes = true; });
    if (clashes) return std::nullopt;
    return in_our_style(fmt::format("<{0}>{1}</{0}>", ours.element->name, escape_xml(text)));
  }

  void merge_cells(const Group& group, const Site& site, Splicing& splicing) {
    const auto& [theirs, base, ours] = group.versions;
    if (mean_the_same(theirs, base) || mean_the_same(theirs, ours)) return;
    if (base.size() == ours.size() && base.size() == theirs.size()) {
      for (std::size_t index = 0; index < base.size(); ++index) {
        place(merge_whole(*base[index], *ours[index], *theirs[index], site_of_item(site, *ours[index], index)),
              *ours[index], *theirs[index], splicing);
      }
    } else if (mean_the_same(ours, base) || arbiter_.takes_theirs({site_of_list(site, group.sample()), names_of(base),
                                                                   names_of(ours), names_of(theirs)})) {
      if (!ours.empty()) splicing.anchor = ours.back()->outer.end;
      for (std::size_t index = 0; index < std::max(ours.size(), theirs.size()); ++index) {
        place(their_text(part_at(theirs, index).outer), part_at(ours, index), part_at(theirs, index), splicing);
      }
    }
  }

  /// Decides whether the item is kept.
  Markup merge_item(ListPlan::Item& item, std::size_t index, const Site& outer) {
    const Part& base = *item.base;
    const Part& ours = *item.ours;
    const Part& theirs = *item.theirs;
    const auto site = [&] { return site_of_item(outer, ours.exists() ? ours : theirs, index); };
    if (item.is_shared()) {
      item.is_kept = true;
      if (!has_news(base, ours, theirs)) return std::nullopt;
      const bool is_whole = !Group{{Parts{&base, &ours, &theirs}}}.is_branch() || must_stay_whole(base, ours, theirs);
      return is_whole ? merge_whole(base, ours, theirs, site()) : merge_children(base, ours, theirs, site());
    }
    const Part& only = ours.exists() ? ours : theirs;
    item.is_kept = !base.exists();
    if (base.exists() && only.exists() && only.meaning != base.meaning) {
      const auto text = [](const Part& side) { return side.exists() ? item_text(side) : "(removed)"; };
      item.is_kept = arbiter_.takes_theirs({site(), item_text(base), text(ours), text(theirs)}) == theirs.exists();
    }
    return item.is_kept && theirs.exists() ? Markup(their_text(theirs.outer)) : std::nullopt;
  }

  bool their_order_leads(const ListPlan& plan, const Site& site) {
    const ListPlan::Order ours = plan.survivors(plan.our_order);
    const ListPlan::Order theirs = plan.survivors(plan.their_order);
    if (std::ranges::is_sorted(theirs) || theirs == ours) return false;
    if (std::ranges::is_sorted(ours)) return true;
    const auto names = [&](const ListPlan::Order& order) {
      Parts parts(order.size());
      std::ranges::transform(order, parts.begin(), [&](std::size_t item) { return plan.items[item].base; });
      return "in the order " + names_of(parts);
    };
    ListPlan::Order base = ours;
    std::ranges::sort(base);
    return arbiter_.takes_theirs(
        {site_of_list(site, *plan.items[ours.front()].ours), names(base), names(ours), names(theirs)});
  }

  /// The places that our items have in the file are filled again, in the merged order.
  void merge_list(const Group& group, const Site& site, Splicing& splicing) {
    const auto& [theirs, base, ours] = group.versions;
    if (std::ranges::equal(theirs, base, {}, &Part::with_layout, &Part::with_layout)) return;
    ListPlan plan(base, ours, theirs);
    std::vector<Markup> markups(plan.items.size());
    for (std::size_t item = 0; item < markups.size(); ++item) markups[item] = merge_item(plan.items[item], item, site);

    Parts places;
    for (const std::size_t item : plan.our_order) {
      if (plan.items[item].is_kept) {
        places.push_back(plan.items[item].ours);
      } else {
        remove(*plan.items[item].ours, splicing);
      }
    }
    std::size_t end = ours.empty() ? splicing.anchor : with_indentation(ours_, ours[0]->outer, splicing.limit).begin;
    auto next_place = places.begin();
    for (const std::size_t index : plan.merged_order(group.is_ordered() && their_order_leads(plan, site))) {
      const ListPlan::Item& item = plan.items[index];
      if (!item.ours->exists()) {
        insert(end, *item.theirs, *markups[index], splicing);
        continue;
      }
      const Part* slot = *next_place++;
      if (markups[index] || slot != item.ours) {
        splicing.edits.push_back({slot->outer, markups[index].value_or(spliced(ours_, item.ours->outer, {}))});
      }
      end = slot->outer.end;
    }
  }

  std::string_view ours_;
  std::string_view theirs_;
  const Arbiter& arbiter_;
  bool is_crlf_;
};

}  // namespace

std::string merge_trees(const Reading& base, const Reading& ours, const Reading& theirs, const Arbiter& arbiter) {
  const XmlDocument& xml = ours.document.xml();
  const Markup root = TreeMerger(xml.text(), theirs.document.xml().text(), arbiter)
                          .merge_children(base.root, ours.root, theirs.root, ours.site());
  return root ? rewritten(xml, {{ours.root.outer, *root}}) : xml.edited({});
}

}  // namespace samovar::meta
