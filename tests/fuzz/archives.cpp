// A zip file, a gzip file or text with a byte order mark: reading it to its end works, or gives an error.
#include "engine/files/archives.h"

#include "engine/files/text_source.h"
#include "meta/error.h"

namespace {

using namespace samovar;
using namespace samovar::engine;

constexpr std::size_t most_bytes = std::size_t{1} << 20;

void read_zip(const std::string& bytes) {
  const ZipArchive archive(store_of(bytes), "input");
  for (const ZipArchive::Member& member : archive.members()) archive.open(member)->read_all(member.name, most_bytes);
}

void read_gzip(const std::string& bytes) { gunzipped(source_of(bytes), "input")->read_all("input", most_bytes); }

void read_text(const std::string& bytes) { TextSource(source_of(bytes), "GB18030").read_all("input", most_bytes); }

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  for (const auto read : {read_zip, read_gzip, read_text}) {
    try {
      read(std::string(data, size));
    } catch (const samovar::UserError&) {
      continue;
    }
  }
  return 0;
}
