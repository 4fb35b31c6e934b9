#include "engine/text/phonetics.h"
#include "engine/text/spelling.h"
#include "meta/text.h"

// Lawrence Philips's rules of 2000, as far as they give the primary code. Comments show words that a rule is for.
namespace samovar::engine {
namespace {

using Sound = Spelling::Sound;
constexpr std::u32string_view vowels = U"AEIOUY";

bool is_slavic_or_germanic(const Spelling& word) {
  return word.contains(U"W") || word.contains(U"K") || word.contains(U"CZ");
}

bool is_germanic(const Spelling& word) { return word.starts_with({U"VAN ", U"VON ", U"SCH"}); }

/// A sound that also stands for the next letter if that is one of `silent`.
Sound with(std::string_view code, const Spelling& word, std::u32string_view silent) {
  return {code, word.is(1, silent) ? 2 : 1};
}

std::string_view sound_of_ch(const Spelling& word) {
  const bool is_first = word.position() == 0;
  if (!is_first && word.has(2, {U"AE"})) return "K";  // Michael
  const bool is_greek =
      is_first && word.has(2, {U"ARAC", U"ARIS", U"OR", U"YM", U"IA", U"EM"}) && !word.has(2, {U"ORE"});
  const bool is_hard = is_germanic(word) || word.has(-2, {U"ORCHES", U"ARCHIT", U"ORCHID"}) || word.is(2, U"TS") ||
                       ((is_first || word.is(-1, U"AOUE")) && (word.is(2, U"LRNMBHFVW ") || word.left() == 2));
  return is_greek || is_hard || (!is_first && word.starts_with({U"MC"})) ? "K" : "X";
}

Sound sound_of_c(const Spelling& word) {
  const bool is_ach = word.position() > 1 && !word.is(-2, vowels) && word.has(-1, {U"ACH"}) &&
                      (!word.is(2, U"IE") || word.has(-2, {U"BACHER", U"MACHER"}));
  if (is_ach || word.has(1, {U"HIA"})) return {"K", 2};
  if (word.position() == 0 && word.has(1, {U"AESAR"})) return {"S", 2};
  if (word.at(1) == 'H') return {sound_of_ch(word), 2};
  if (word.at(1) == 'Z' && !word.has(-2, {U"WI"})) return {"S", 2};  // Czerny
  if (word.has(1, {U"CIA"})) return {"X", 3};                        // focaccia
  if (word.at(1) == 'C' && !(word.position() == 1 && word.at(-1) == 'M')) {
    if (!word.is(2, U"IEH") || word.has(2, {U"HU"})) return {"K", 2};
    const bool is_english = (word.position() == 1 && word.at(-1) == 'A') || word.has(-1, {U"UCCEE", U"UCCES"});
    return {is_english ? "KS" : "X", 3};
  }
  if (word.is(1, U"IEY")) return {"S", 2};
  if (word.has(1, {U" C", U" Q", U" G"})) return {"K", 3};  // Mac Gregor
  return word.has(1, {U"CE", U"CI"}) ? Sound{"K"} : with("K", word, U"CKQG");
}

std::string_view sound_of_gh(const Spelling& word) {
  if (word.position() == 0) return word.at(2) == 'I' ? "J" : "K";
  if (!word.is(-1, vowels)) return "K";
  if (word.is(-2, U"BHD") || word.is(-3, U"BHD") || word.is(-4, U"BH")) return "";  // Hugh, bough, Broughton
  if (word.at(-1) == 'U' && word.is(-3, U"CGLRT")) return "F";                      // laugh
  return word.at(-1) == 'I' ? "" : "K";
}

Sound sound_of_g(const Spelling& word) {
  if (word.at(1) == 'H') return {sound_of_gh(word), 2};
  if (word.at(1) == 'N') {
    const bool is_heard = (word.position() == 1 && word.is(-1, vowels)) || word.has(2, {U"EY"});
    return {is_heard || is_slavic_or_germanic(word) ? "KN" : "N", 2};
  }
  if (word.has(1, {U"LI"}) && !is_slavic_or_germanic(word)) return {"KL", 2};  // Tagliaro
  if (word.position() == 0 &&
      word.has(1, {U"Y", U"ES", U"EP", U"EB", U"EL", U"EY", U"IB", U"IL", U"IN", U"IE", U"EI", U"ER"})) {
    return {"K", 2};
  }
  if (word.has(1, {U"ER", U"Y"}) && !word.starts_with({U"DANGER", U"RANGER", U"MANGER"}) && !word.is(-1, U"EI") &&
      !word.has(-1, {U"RGY", U"OGY"})) {
    return {"K", 2};
  }
  if (word.is(1, U"EIY") || word.has(-1, {U"AGGI", U"OGGI"})) {
    return {is_germanic(word) || word.has(1, {U"ET"}) ? "K" : "J", 2};
  }
  return with("K", word, U"G");
}

Sound sound_of_j(const Spelling& word) {
  if (word.starts_with({U"SAN "})) return {"H"};
  if (word.has(1, {U"OSE"})) {
    const bool is_whole_name = word.position() == 0 && (word.left() == 4 || word.at(4) == ' ');
    return {is_whole_name ? "H" : "J"};
  }
  const bool is_heard = word.position() == 0 || word.left() == 1 ||
                        (word.is(-1, vowels) && word.is(1, U"AO") && !is_slavic_or_germanic(word)) ||
                        (!word.is(1, U"LTKSNMBZ") && !word.is(-1, U"SKL"));
  return with(is_heard ? "J" : "", word, U"J");
}

Sound sound_of_s(const Spelling& word) {
  if (word.has(-1, {U"ISL", U"YSL"})) return {};  // island
  if (word.position() == 0 && word.has(1, {U"UGAR"})) return {"X"};
  if (word.at(1) == 'H') return {word.has(2, {U"EIM", U"OEK", U"OLM", U"OLZ"}) ? "S" : "X", 2};
  if (word.has(1, {U"IO", U"IA"})) return {"S", 3};
  if (word.has(1, {U"CH"})) return {word.has(3, {U"OO", U"UY", U"ED", U"EM"}) ? "SK" : "X", 3};  // school, Schenker
  if (word.at(1) == 'C') return {word.is(2, U"IEY") ? "S" : "SK", 3};
  if (word.left() == 1 && word.has(-2, {U"AI", U"OI"})) return {};  // Artois
  return with("S", word, U"SZ");
}

Sound sound_of_t(const Spelling& word) {
  if (word.has(1, {U"ION", U"IA", U"CH"})) return {"X", 3};
  if (word.has(1, {U"H", U"TH"})) return {word.has(2, {U"OM", U"AM"}) || is_germanic(word) ? "T" : "0", 2};
  return with("T", word, U"TD");
}

Sound sound_of_w(const Spelling& word) {
  if (word.at(1) == 'R') return {"R", 2};
  if (word.position() == 0 && (word.is(1, vowels) || word.at(1) == 'H')) return {"A"};
  return word.has(1, {U"ICZ", U"ITZ"}) && !word.starts_with({U"SCH"}) ? Sound{"TS", 4} : Sound{};
}

Sound next_sound(const Spelling& word) {
  const bool is_first = word.position() == 0;
  const bool is_last = word.left() == 1;
  switch (word.at(0)) {
    case 'B': return with("P", word, U"B");
    case 'C': return sound_of_c(word);
    case U'Ç': return {"S"};
    case 'D':
      if (word.at(1) != 'G') return with("T", word, U"TD");
      return word.is(2, U"IEY") ? Sound{"J", 3} : Sound{"TK", 2};
    case 'F': return with("F", word, U"F");
    case 'G': return sound_of_g(word);
    case 'H': return (is_first || word.is(-1, vowels)) && word.is(1, vowels) ? Sound{"H", 2} : Sound{};
    case 'J': return sound_of_j(word);
    case 'K': return with("K", word, U"K");
    case 'L': return with("L", word, U"L");
    case 'M':
      if (word.has(-1, {U"UMB"}) && (word.left() == 2 || word.has(2, {U"ER"}))) return {"M", 2};  // dumb
      return with("M", word, U"M");
    case 'N': return with("N", word, U"N");
    case U'Ñ': return {"N"};
    case 'P': return word.at(1) == 'H' ? Sound{"F", 2} : with("P", word, U"PB");
    case 'Q': return with("K", word, U"Q");
    case 'R':  // Rogier, but not Hochmeier
      if (is_last && word.has(-2, {U"IE"}) && !word.has(-4, {U"ME", U"MA"}) && !is_slavic_or_germanic(word)) return {};
      return with("R", word, U"R");
    case 'S': return sound_of_s(word);
    case 'T': return sound_of_t(word);
    case 'V': return with("F", word, U"V");
    case 'W': return sound_of_w(word);
    case 'X':
      if (is_first) return {"S"};
      return with(is_last && word.has(-2, {U"AU", U"OU"}) ? "" : "KS", word, U"CX");  // Breaux
    case 'Z': return word.at(1) == 'H' ? Sound{"J", 2} : with("S", word, U"Z");
    default: return {is_first && word.is(0, vowels) ? "A" : ""};
  }
}

}  // namespace

void append_double_metaphone(std::string_view text, std::string& out) {
  Spelling word(meta::trimmed(text));
  if (word.starts_with({U"GN", U"KN", U"PN", U"WR", U"PS"})) word.advance(1);
  std::string code;
  while (word.left() > 0 && code.size() < 4) {
    const Sound sound = next_sound(word);
    code += sound.code;
    word.advance(sound.letters);
  }
  out += code.substr(0, 4);
}

}  // namespace samovar::engine
