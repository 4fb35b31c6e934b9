#pragma once

#include <string_view>

/// How alike two texts are. Time grows with the product of their lengths, and memory with their sum.
namespace samovar::engine {

/// The fewest insertions, deletions and replacements that turn one into the other.
int levenshtein_distance(std::u32string_view left, std::u32string_view right);
/// The same, where swapping two neighbours is one step too.
int damerau_levenshtein_distance(std::u32string_view left, std::u32string_view right);
/// 0 or below: a gap or a mismatch costs 1, and letter case does not count.
int needleman_wunsch_score(std::u32string_view left, std::u32string_view right);

/// From 0 for nothing in common to 1 for equal texts.
double jaro_similarity(std::u32string_view left, std::u32string_view right);
/// As in Kettle, a common start of any length counts.
double jaro_winkler_similarity(std::u32string_view left, std::u32string_view right);
/// The two as Kettle's Fuzzy match has them, from the SecondString library: the reach is half the shorter text, and
/// four characters of a common start count.
double secondstring_jaro_similarity(std::u32string_view left, std::u32string_view right);
double secondstring_jaro_winkler_similarity(std::u32string_view left, std::u32string_view right);
/// The share of the pairs of neighbouring letters within words that the two have in common.
double letter_pair_similarity(std::u32string_view left, std::u32string_view right);

}  // namespace samovar::engine
