#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "meta/xml.h"

/// Edits to markup.
namespace samovar::meta {

/// The span and the blanks before it, going back no further than `limit`.
Span with_indentation(std::string_view text, Span span, std::size_t limit = 0);

/// That stretch of the text after the edits, which must lie in it and not overlap. Insertions keep their order.
std::string spliced(std::string_view text, Span stretch, std::vector<Edit> edits);

/// As XmlDocument::edited, but a file whose encoding lacks one of the new characters becomes UTF-8.
std::string rewritten(const XmlDocument& xml, const std::vector<Edit>& edits);

}  // namespace samovar::meta
