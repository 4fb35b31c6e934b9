#include <exception>

#include <fmt/core.h>

#include "cli/kettle/tool.h"
#include "engine/catalogs/kettle_home.h"
#include "meta/obfuscation.h"
#include "meta/text.h"

namespace {

constexpr std::string_view usage = R"(usage: encr -kettle PASSWORD    the form kept in .ktr, .kjb and repositories.xml
       encr -carte PASSWORD     the form kept in Carte's password file

Anyone can turn either form back into the password.
)";

}  // namespace

int main(int argc, char** argv) try {
  using namespace samovar;
  if (argc == 3 && meta::equal_ignoring_ascii_case(meta::trimmed(argv[1]), "-kettle")) {
    const auto seed = engine::startup_variables().get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED");
    fmt::print("{}\n", meta::obfuscate(argv[2], seed.value_or("")));
  } else if (argc == 3 && meta::equal_ignoring_ascii_case(meta::trimmed(argv[1]), "-carte")) {
    fmt::print("{}\n", meta::obfuscate_for_carte(argv[2]));
  } else {
    fmt::print(stderr, "{}", usage);
    return cli::usage_shown;
  }
  return std::fflush(stdout) == 0 ? cli::succeeded : cli::failed;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "ERROR: %s\n", failure.what());
  return samovar::cli::failed;
}
