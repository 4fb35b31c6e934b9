#include <stdexcept>

#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include "engine/text/letter_case.h"

namespace samovar::engine {

void samovar_append_in_case(std::string_view text, bool upper, std::string& out) {
  icu::StringByteSink<std::string> sink(&out);
  UErrorCode status = U_ZERO_ERROR;
  if (upper) {
    icu::CaseMap::utf8ToUpper("", 0, text, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  }
  if (U_FAILURE(status) != 0) throw std::runtime_error(u_errorName(status));
}

}  // namespace samovar::engine
