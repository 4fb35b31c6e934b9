#include "engine/text/phonetics.h"
#include "engine/text/spelling.h"

// Lawrence Philips's rules of 1990. `0` is the sound of TH, and `X` that of SH.
namespace samovar::engine {
namespace {

using Sound = Spelling::Sound;
constexpr std::u32string_view vowels = U"AEIOU";
constexpr std::u32string_view softening = U"EIY";

Sound sound_of_c(const Spelling& word) {
  if (word.is(1, softening)) return {word.at(-1) == 'S' ? "" : word.has(1, {U"IA"}) ? "X" : "S"};
  const bool is_hard = word.at(1) != 'H' || word.at(-1) == 'S' || (word.position() == 0 && word.is(2, vowels));
  return {is_hard ? "K" : "X"};
}

Sound sound_of_g(const Spelling& word) {
  if (word.at(1) == 'H' && !word.is(2, vowels)) return {};
  if (word.position() > 0 && word.at(1) == 'N') return {};
  return {word.is(1, softening) ? "J" : "K"};
}

Sound sound_of_t(const Spelling& word) {
  if (word.has(1, {U"IA", U"IO"})) return {"X"};
  return {word.has(1, {U"CH"}) ? "" : word.at(1) == 'H' ? "0" : "T"};
}

Sound next_sound(const Spelling& word) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const char32_t letter = word.at(0);
  if (letter < 'A' || letter > 'Z' || (letter != 'C' && letter == word.at(-1))) return {};
  const auto itself_if = [&](bool is_heard) { return Sound{alphabet.substr(letter - 'A', is_heard ? 1 : 0)}; };
  switch (letter) {
    case 'B': return itself_if(word.at(-1) != 'M' || word.left() > 1);
    case 'C': return sound_of_c(word);
    case 'D': return word.at(1) == 'G' && word.is(2, softening) ? Sound{"J", 3} : Sound{"T"};
    case 'G': return sound_of_g(word);
    case 'H': return itself_if(!word.is(-1, U"CSPTG") && word.is(1, vowels));
    case 'K': return itself_if(word.at(-1) != 'C');
    case 'P': return {word.at(1) == 'H' ? "F" : "P"};
    case 'Q': return {"K"};
    case 'S': return {word.has(1, {U"H", U"IO", U"IA"}) ? "X" : "S"};
    case 'T': return sound_of_t(word);
    case 'V': return {"F"};
    case 'W':
    case 'Y': return itself_if(word.is(1, vowels));
    case 'X': return {"KS"};
    case 'Z': return {"S"};
    default: return itself_if(word.position() == 0 || !word.is(0, vowels));
  }
}

/// With its first letters as they are spoken.
std::string respelled(std::string_view text) {
  const Spelling word(text);
  if (word.starts_with({U"KN", U"GN", U"PN", U"AE", U"WR"})) return std::string(text.substr(1));
  if (word.starts_with({U"WH"})) return "W" + std::string(text.substr(2));
  return word.at(0) == 'X' ? "S" + std::string(text.substr(1)) : std::string(text);
}

}  // namespace

void append_metaphone(std::string_view text, std::string& out) {
  if (characters_of(text).size() <= 1) return append_upper_case(text, out);
  std::string code;
  for (Spelling word(respelled(text)); word.left() > 0 && code.size() < 4;) {
    const Sound sound = next_sound(word);
    code += sound.code;
    word.advance(sound.letters);
  }
  out += code.substr(0, 4);
}

}  // namespace samovar::engine
