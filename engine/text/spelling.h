#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "engine/text/letter_case.h"
#include "engine/value/characters.h"

namespace samovar::engine {

/// A word in capitals with a current letter, for the rules of the Metaphones. Places count from that letter.
class Spelling {
 public:
  /// What a rule finds: a sound, which may be none, and how many letters it stands for.
  struct Sound {
    std::string_view code;
    int letters = 1;
  };

  explicit Spelling(std::string_view text) {
    std::string upper;
    append_upper_case(text, upper);
    word_ = characters_of(upper);
  }

  int position() const { return position_; }
  /// The letters from the current one to the end.
  int left() const { return static_cast<int>(word_.size()) - position_; }
  void advance(int letters) { position_ += letters; }

  /// 0 outside the word.
  char32_t at(int place) const { return place >= -position_ && place < left() ? word_[position_ + place] : 0; }
  bool is(int place, std::u32string_view letters) const { return letters.find(at(place)) != std::u32string_view::npos; }
  bool has(int place, std::initializer_list<std::u32string_view> choices) const {
    if (place < -position_ || place > left()) return false;
    const std::u32string_view rest = std::u32string_view(word_).substr(position_ + place);
    return std::ranges::any_of(choices, [&](std::u32string_view choice) { return rest.starts_with(choice); });
  }
  bool starts_with(std::initializer_list<std::u32string_view> choices) const { return has(-position_, choices); }
  bool contains(std::u32string_view part) const { return word_.find(part) != std::u32string::npos; }

 private:
  std::u32string word_;
  int position_ = 0;
};

}  // namespace samovar::engine
