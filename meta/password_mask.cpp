#include "meta/password_mask.h"

#include <algorithm>
#include <vector>

#include "meta/text.h"

namespace samovar::meta {

void PasswordMask::add(std::string_view password) {
  constexpr std::size_t shortest = 4;
  // A broken one could match part of a character.
  if (password.size() >= shortest && !find_invalid_utf8(password)) passwords_.emplace(password);
}

std::string PasswordMask::apply(std::string_view text) const {
  std::vector<bool> is_hidden(text.size());
  for (const std::string& password : passwords_) {
    for (std::size_t at = 0; (at = text.find(password, at)) != std::string_view::npos; at += password.size())
      std::fill_n(is_hidden.begin() + static_cast<std::ptrdiff_t>(at), password.size(), true);
  }
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!is_hidden[at]) {
      shown += text[at];
    } else if (at == 0 || !is_hidden[at - 1]) {
      shown += "***";
    }
  }
  return shown;
}

}  // namespace samovar::meta
