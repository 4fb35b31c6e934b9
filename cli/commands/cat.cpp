#include "cli/program/remote.h"

namespace samovar::cli {
namespace {

int run(const Arguments& arguments) {
  const Place place(arguments.operand(0));
  const std::string bytes = connect(arguments).content(place.query(arguments)).bytes;
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  return 0;
}

const CommandRegistration registration({
    .name = "cat",
    .operands = "PATH[@REV]",
    .summary = "Print an artifact, now or at a past revision",
    .options = {secrets_option, repo_option},
    .run = run,
});

}  // namespace
}  // namespace samovar::cli
