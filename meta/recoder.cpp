#include "meta/recoder.h"

#include <cerrno>
#include <cstdint>

#include <iconv.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

std::string iconv_name(std::string_view encoding) {
  if (Recoder::is_utf8(encoding)) return "UTF-8";
  // A slash would let a setting ask iconv to drop or approximate characters.
  if (encoding.find('/') != std::string_view::npos) throw UserError("the encoding '{}' is not known", encoding);
  return std::string(encoding);
}

}  // namespace

Recoder::Recoder(std::string_view from, std::string_view to)
    : converter_(iconv_open(iconv_name(to).c_str(), iconv_name(from).c_str())) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    throw UserError("the encoding '{}' is not known", is_utf8(from) ? to : from);
  }
}

Recoder::~Recoder() { iconv_close(converter_); }

Recoder::Outcome Recoder::recode(std::string_view& input, std::string& output) {
  while (!input.empty()) {
    const std::size_t used = output.size();
    std::size_t room = 2 * input.size() + 16;
    output.resize(used + room);
    char* source = const_cast<char*>(input.data());
    char* target = output.data() + used;
    std::size_t left = input.size();
    const bool stopped = iconv(converter_, &source, &left, &target, &room) == static_cast<std::size_t>(-1);
    const int cause = errno;
    output.resize(output.size() - room);
    input.remove_prefix(input.size() - left);
    if (stopped && cause != E2BIG) return cause == EINVAL ? Outcome::incomplete : Outcome::invalid;
  }
  return Outcome::done;
}

bool Recoder::is_utf8(std::string_view encoding) {
  return encoding.empty() || equal_ignoring_ascii_case(encoding, "UTF-8") ||
         equal_ignoring_ascii_case(encoding, "UTF8");
}

}  // namespace samovar::meta
