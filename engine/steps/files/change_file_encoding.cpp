#include <algorithm>

#include "engine/files/file_changes.h"
#include "engine/files/output_file.h"
#include "engine/files/text_source.h"
#include "engine/steps/files/file_action.h"
#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string source_field;
  std::string source_encoding;
  std::string target_field;
  std::string target_encoding;
  bool creates_folder = false;
  bool adds_source_to_result = false;
  bool adds_target_to_result = false;

  void declare(meta::Form& form) {
    form.text(source_field, {"filenamefield", "Field with the file to read", meta::Role::field});
    form.text(source_encoding, {"sourceencoding", "Its encoding"});
    form.text(target_field, {"targetfilenamefield", "Field with the file to write", meta::Role::field});
    form.text(target_encoding, {"targetencoding", "Encoding to write"});
    form.flag(creates_folder, {"createparentfolder", "Create the folder"});
    form.flag(adds_source_to_result, {"addsourceresultfilenames", "Add the file that is read to the result"});
    form.flag(adds_target_to_result, {"addtargetresultfilenames", "Add the file that is written to the result"});
  }
};

class ChangeFileEncoding final : public FileAction {
 public:
  ChangeFileEncoding(const Settings& settings, StepContext& context)
      : FileAction(settings.source_field, settings.target_field, "ChangeFileEncoding001", context),
        settings_(settings),
        source_encoding_(effective_encoding(settings.source_encoding, context.variables())),
        target_encoding_(context.expand(settings.target_encoding)) {
    if (target_encoding_.empty()) throw UserError("no encoding to write is given");
  }

 private:
  void act_on(const FileInfo& source, const Location& target) override {
    constexpr std::size_t piece_bytes = std::size_t{256} << 10;
    TextSource text(open_input(source, context().session()), source_encoding_);
    meta::Recoder recoder("UTF-8", target_encoding_);
    // In a read-only folder a file is overwritten in place, which would empty this one before it is read.
    const auto file =
        is_same_file(source.name, target)
            ? replacement_for(target, {})
            : std::make_unique<OutputFile>(target, OutputFile::Options{.create_folder = settings_.creates_folder});
    std::string piece;
    std::ptrdiff_t line = 1;
    for (bool ended = false; !ended;) {
      const std::size_t kept = piece.size();
      piece.resize(kept + piece_bytes);
      piece.resize(kept + text.read(&piece[kept], piece_bytes));
      ended = piece.size() == kept;

      std::string_view rest = piece;
      std::string recoded;
      const auto outcome = recoder.recode(rest, recoded);
      line += std::ranges::count(std::string_view(piece).substr(0, piece.size() - rest.size()), '\n');
      if (outcome == meta::Recoder::Outcome::invalid || (ended && !rest.empty())) {
        throw UserError("{}, line {}: {}", source.name.shown(), line, fault_at(rest, text.encoding()));
      }
      file->write(recoded);
      piece.erase(0, piece.size() - rest.size());
    }
    file->commit();
    if (settings_.adds_source_to_result) context().add_result_file(source.name.location);
    if (settings_.adds_target_to_result) context().add_result_file(target);
  }

  std::string fault_at(std::string_view rest, std::string_view encoding) const {
    if (meta::find_invalid_utf8(rest) == 0U) return fmt::format("the bytes do not fit the encoding {}", encoding);
    std::string character;
    append_character(take_character(rest), character);
    return fmt::format("'{}' cannot be written in the encoding {}", character, target_encoding_);
  }

  const Settings& settings_;
  std::string source_encoding_;
  std::string target_encoding_;
};

const StepRegistration<ChangeFileEncoding, Settings> registration({
    .id = "ChangeFileEncoding",
    .label = "Change file encoding",
    .category = "Utility",
    .summary = "Writes the text file that each row names in another encoding, under a new name or its own.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
