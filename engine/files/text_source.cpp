#include "engine/files/text_source.h"

#include <utility>

#include "engine/runtime/variables.h"

namespace samovar::engine {

std::string effective_encoding(std::string_view setting, const Variables& variables) {
  std::string encoding = variables.expand(setting);
  if (encoding.empty()) encoding = variables.get("SAMOVAR_DEFAULT_ENCODING").value_or("");
  return encoding.empty() ? "UTF-8" : encoding;
}

TextSource::TextSource(std::unique_ptr<ByteSource> bytes, std::string encoding)
    : bytes_(std::move(bytes)), encoding_(std::move(encoding)) {
  constexpr std::size_t longest_mark = 4;
  while (undecoded_.size() < longest_mark && read_undecoded(longest_mark)) continue;
  using namespace std::string_view_literals;
  for (const auto& [mark, name] : {std::pair{"\xEF\xBB\xBF"sv, "UTF-8"},
                                   {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                   {"\xFF\xFE"sv, "UTF-16LE"},
                                   {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (!undecoded_.starts_with(mark)) continue;
    undecoded_.erase(0, mark.size());
    encoding_ = name;
    break;
  }
  if (meta::Recoder::is_utf8(encoding_)) {
    decoded_ = std::exchange(undecoded_, {});
  } else {
    recoder_.emplace(encoding_, "UTF-8");
  }
}

std::size_t TextSource::read(char* buffer, std::size_t size) {
  while (taken_ == decoded_.size()) {
    if (!recoder_) return bytes_->read(buffer, size);
    if (ended_) return 0;
    decode_more();
  }
  const std::size_t count = decoded_.copy(buffer, size, taken_);
  taken_ += count;
  return count;
}

bool TextSource::read_undecoded(std::size_t size) {
  const std::size_t before = undecoded_.size();
  undecoded_.resize(before + size);
  undecoded_.resize(before + bytes_->read(&undecoded_[before], size));
  return undecoded_.size() > before;
}

void TextSource::decode_more() {
  constexpr std::size_t piece_bytes = std::size_t{256} << 10;
  decoded_.clear();
  taken_ = 0;
  ended_ = !read_undecoded(piece_bytes);
  std::string_view rest = undecoded_;
  ended_ |= recoder_->recode(rest, decoded_) == meta::Recoder::Outcome::invalid;
  if (ended_ && !rest.empty()) decoded_ += '\xFF';
  undecoded_.erase(0, undecoded_.size() - rest.size());
}

}  // namespace samovar::engine
