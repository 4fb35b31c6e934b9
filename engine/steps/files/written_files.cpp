#include "engine/steps/files/written_files.h"

#include "engine/steps/file_claim.h"
#include "engine/value/characters.h"

namespace samovar::engine {

void WrittenFiles::begin(const std::string& name, const std::string& member) {
  flush();
  if (!files_.empty()) files_.back()->rest();
  if (!meta::Recoder::is_utf8(options_.encoding)) recoder_.emplace("UTF-8", options_.encoding);
  const Location location = Location::parse(name, context_.variables());
  name_ = location.shown();
  OutputFile& file = *files_.emplace_back(std::make_unique<OutputFile>(location, options_.file));
  if (file.replaces()) claim_file(location.path, context_);
  if (options_.file.compression == Compression::zip) file.begin_member(member);
  if (options_.adds_result_files) context_.add_result_file(location);
}

void WrittenFiles::write(std::string_view text) {
  if (!recoder_) {
    buffer_ += text;
  } else if (recoder_->recode(text, buffer_) != meta::Recoder::Outcome::done) {
    std::string character;
    append_character(take_character(text), character);
    throw UserError("{}: '{}' cannot be written in the encoding {}", name_, character, options_.encoding);
  }
  constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
  if (buffer_.size() >= buffer_bytes) flush();
}

void WrittenFiles::flush() {
  if (!buffer_.empty()) files_.back()->write(buffer_);
  buffer_.clear();
}

void WrittenFiles::commit() {
  flush();
  for (const auto& file : files_) file->commit();
}

}  // namespace samovar::engine
