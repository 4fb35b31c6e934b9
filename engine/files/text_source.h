#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "engine/files/byte_source.h"
#include "meta/recoder.h"

namespace samovar::engine {

class Variables;

/// The encoding that a step's setting means: with none, SAMOVAR_DEFAULT_ENCODING or else UTF-8.
std::string effective_encoding(std::string_view setting, const Variables& variables);

/// A file's text as UTF-8, without its byte order mark, which overrules the encoding given.
/// The text is not checked: it ends in a byte that is no UTF-8 where the file stops fitting its encoding, and a file in
/// UTF-8 comes through as it is. The reader checks it, since it knows the line and can use other cores.
class TextSource final : public ByteSource {
 public:
  TextSource(std::unique_ptr<ByteSource> bytes, std::string encoding);

  std::size_t read(char* buffer, std::size_t size) override;
  bool may_wait() const override { return bytes_->may_wait(); }
  const std::string& encoding() const { return encoding_; }

 private:
  bool read_undecoded(std::size_t size);
  void decode_more();

  std::unique_ptr<ByteSource> bytes_;
  std::string encoding_;
  std::optional<meta::Recoder> recoder_;
  std::string undecoded_;
  std::string decoded_;
  std::size_t taken_ = 0;  ///< Of `decoded_`.
  bool ended_ = false;
};

}  // namespace samovar::engine
