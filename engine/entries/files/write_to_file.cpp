#include "engine/files/output_file.h"
#include "engine/jobs/entry.h"
#include "meta/recoder.h"

namespace samovar::engine {
namespace {

struct Settings {
  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", meta::Role::file_written});
    form.flag(create_folder, {"createParentFolder", "Create its folder"});
    form.flag(append, {"appendFile", "Append"});
    form.text(content, {"content", "Text"});
    form.text(encoding, {"encoding", "Encoding"});
  }

  std::string file;
  bool create_folder = false;
  bool append = false;
  std::string content;
  std::string encoding;
};

std::string encoded(std::string_view text, const std::string& encoding) {
  if (meta::Recoder::is_utf8(encoding)) return std::string(text);
  std::string bytes;
  if (meta::Recoder("UTF-8", encoding).recode(text, bytes) != meta::Recoder::Outcome::done) {
    throw UserError("the text has a character that {} lacks, at '{:.10}'", encoding, text);
  }
  return bytes;
}

bool run(const Settings& settings, EntryContext& context) {
  const std::string bytes = encoded(context.expand(settings.content), context.expand(settings.encoding));
  OutputFile file(Location::parse(context.expand(settings.file), context.variables()),
                  {.append = settings.append, .create_folder = settings.create_folder});
  file.write(bytes);
  file.commit();
  return true;
}

const EntryRegistration<Settings, run> registration({
    .id = "WRITE_TO_FILE",
    .label = "Write to file",
    .category = "Files",
    .summary = "Writes a text, with its variables replaced and no line end added.",
});

}  // namespace
}  // namespace samovar::engine
