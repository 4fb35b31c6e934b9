#include "meta/diff/splice.h"

#include <algorithm>

#include "meta/error.h"

namespace samovar::meta {

Span with_indentation(std::string_view text, Span span, std::size_t limit) {
  return {std::max(text.substr(0, span.begin).find_last_not_of(" \t\r\n") + 1, limit), span.end};
}

std::string spliced(std::string_view text, Span stretch, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  std::string result;
  for (const Edit& edit : edits) {
    result.append(text.substr(stretch.begin, edit.span.begin - stretch.begin)).append(edit.replacement);
    stretch.begin = edit.span.end;
  }
  return result.append(text.substr(stretch.begin, stretch.end - stretch.begin));
}

std::string rewritten(const XmlDocument& xml, const std::vector<Edit>& edits) {
  try {
    return xml.edited(edits);
  } catch (const UserError&) {
    // Only an encoding that a declaration names can lack anything.
    const Span rest{xml.text().find("?>") + 2, xml.text().size()};
    return R"(<?xml version="1.0" encoding="UTF-8"?>)" + spliced(xml.text(), rest, edits);
  }
}

}  // namespace samovar::meta
