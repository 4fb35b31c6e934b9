#include "engine/steps/transform/calculator/function.h"
#include "engine/text/distances.h"
#include "engine/text/escapes.h"
#include "engine/text/letter_case.h"
#include "engine/text/measures.h"
#include "engine/text/phonetics.h"
#include "engine/text/removal.h"
#include "engine/value/characters.h"

namespace samovar::engine::calculator {
namespace {

using Text = std::string_view;
using Rewrite = void (*)(Text, std::string&);

Kernel ignoring_masks(Kernel kernel) {
  kernel.ignores_masks = true;
  return kernel;
}

Kernel rewriting_with(Rewrite rewrite) { return each_row<Type::string, Type::string>(rewrite); }

template <Rewrite With>
Kernel rewrite(const Call& /*call*/) {
  return ignoring_masks(rewriting_with(With));
}

template <Type Gives, auto Measure>
Kernel compare(const Call& /*call*/) {
  return ignoring_masks(each_row<Gives, Type::string, Type::string>(
      [](Text a, Text b) { return Measure(characters_of(a), characters_of(b)); }));
}

Kernel compile_length(const Call& /*call*/) {
  return with_zero_for_null(
      ignoring_masks(each_row<Type::integer, Type::string>([](Text text) { return java_length(text); })));
}

Kernel compile_substitute(const Call& call) {
  return ignoring_masks(each_row<Type::string, Type::string>(
      [&context = call.context](Text text, std::string& out) { out = context.expand(text); }));
}

constexpr auto functions = std::to_array<Function>({
    {"STRING_LEN", 1, Type::integer, compile_length},
    {"SUBSTITUTE_VARIABLE", 1, Type::string, compile_substitute},
    {"UPPER_CASE", 1, Type::string, rewrite<append_upper_case>},
    {"LOWER_CASE", 1, Type::string, rewrite<append_lower_case>},
    {"INIT_CAP", 1, Type::string, rewrite<append_capitalised>},
    {"REMOVE_CR", 1, Type::string, rewrite<append_without<'\r'>>},
    {"REMOVE_LF", 1, Type::string, rewrite<append_without<'\n'>>},
    {"REMOVE_CRLF", 1, Type::string, rewrite<append_without<'\r', '\n'>>},
    {"REMOVE_TAB", 1, Type::string, rewrite<append_without<'\t'>>},
    {"GET_ONLY_DIGITS", 1, Type::string, rewrite<append_digits>},
    {"REMOVE_DIGITS", 1, Type::string, rewrite<append_without_digits>},

    {"MASK_XML", 1, Type::string, rewrite<append_escaped_xml>},
    {"UNESCAPE_XML", 1, Type::string, rewrite<append_unescaped_xml>},
    {"USE_CDATA", 1, Type::string, rewrite<append_cdata>},
    {"ESCAPE_HTML", 1, Type::string, rewrite<append_escaped_html>},
    {"UNESCAPE_HTML", 1, Type::string, rewrite<append_unescaped_html>},
    {"ESCAPE_SQL", 1, Type::string, rewrite<append_escaped_sql>},
    {"BYTE_TO_HEX_ENCODE", 1, Type::string, [](const Call&) { return rewriting_with(append_latin1_as_hex); }},
    {"HEX_TO_BYTE_DECODE", 1, Type::string, [](const Call&) { return rewriting_with(append_hex_as_latin1); }},
    {"CHAR_TO_HEX_ENCODE", 1, Type::string, [](const Call&) { return rewriting_with(append_utf16_as_hex); }},
    {"HEX_TO_CHAR_DECODE", 1, Type::string, [](const Call&) { return rewriting_with(append_hex_as_utf16); }},

    {"SOUNDEX", 1, Type::string, rewrite<append_soundex>},
    {"REFINED_SOUNDEX", 1, Type::string, rewrite<append_refined_soundex>},
    {"METAPHONE", 1, Type::string, rewrite<append_metaphone>},
    {"DOUBLE_METAPHONE", 1, Type::string, rewrite<append_double_metaphone>},
    {"LEVENSHTEIN_DISTANCE", 2, Type::integer, compare<Type::integer, levenshtein_distance>},
    {"DAMERAU_LEVENSHTEIN", 2, Type::integer, compare<Type::integer, damerau_levenshtein_distance>},
    {"NEEDLEMAN_WUNSH", 2, Type::integer, compare<Type::integer, needleman_wunsch_score>},
    {"JARO", 2, Type::number, compare<Type::number, jaro_similarity>},
    {"JARO_WINKLER", 2, Type::number, compare<Type::number, jaro_winkler_similarity>},
});

}  // namespace

std::span<const Function> text_functions() { return functions; }

}  // namespace samovar::engine::calculator
