// The words of a command line, a line each: pan and kitchen read them, or give an error.
#include "cli/kettle/options.h"

#include "meta/error.h"
#include "meta/text.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace samovar;
  const std::vector<std::string_view> lines = meta::split({data, size}, '\n');
  std::vector<std::string> words(lines.begin(), lines.end());
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  for (const cli::Tool& tool : {cli::pan, cli::kitchen}) {
    const cli::Options options(tool, pointers);
    options.flag("norep");
    options.described();
  }
  return 0;
} catch (const samovar::UserError&) {
  return 0;
}
