#include "repo-server/store/refusal.h"

#include "meta/text.h"

namespace samovar::store {

void require_text(std::string_view what, std::string_view text, std::size_t max_bytes) {
  if (text.size() > max_bytes) throw Refusal(Reason::bad_request, "{} is over {} bytes long", what, max_bytes);
  if (text.find('\0') != std::string_view::npos || meta::find_invalid_utf8(text)) {
    throw Refusal(Reason::bad_request, "{} must be UTF-8, with no NUL", what);
  }
}

void require_revision(std::int64_t revision, std::int64_t head) {
  if (revision < 0 || revision > head) {
    throw Refusal(Reason::bad_request, "there is no revision {}; the newest is {}", revision, head);
  }
}

}  // namespace samovar::store
