#pragma once

#include <string_view>

#include "meta/path.h"

namespace samovar::cli {

/// Kettle's exit codes.
enum ExitCode : int {
  succeeded = 0,
  failed = 1,
  unexpected = 2,
  not_initialised = 3,
  not_loaded = 7,
  bad_option = 8,
  usage_shown = 9,
};

/// What differs between pan and kitchen. Scripts depend on these words and numbers.
struct Tool {
  std::string_view program;
  std::string_view subject;  ///< In the log.
  meta::Kind runs;
  std::string_view name_option;
  std::string_view list_option;

  std::string_view stopped_text;
  std::string_view not_loaded_text;
  std::string_view no_directory_text;

  ExitCode on_bad_option;
  ExitCode on_unknown_repository;
  ExitCode on_unreadable;  ///< A repository or file.
  ExitCode on_not_started;
};

inline constexpr Tool pan{
    .program = "pan",
    .subject = "Pan",
    .runs = meta::Kind::transformation,
    .name_option = "trans",
    .list_option = "listtrans",
    .stopped_text = "Processing has stopped because of an error:",
    .not_loaded_text = "ERROR: No repository provided, can't load transformation.",
    .no_directory_text = "ERROR: Can't find the specified directory",
    .on_bad_option = bad_option,
    .on_unknown_repository = failed,
    .on_unreadable = failed,
    .on_not_started = not_initialised,
};

inline constexpr Tool kitchen{
    .program = "kitchen",
    .subject = "Kitchen",
    .runs = meta::Kind::job,
    .name_option = "job",
    .list_option = "listjobs",
    .stopped_text = "Processing stopped because of an error:",
    .not_loaded_text = "ERROR: Kitchen can't continue because the job couldn't be loaded.",
    .no_directory_text = "ERROR: Can't find the supplied directory",
    .on_bad_option = failed,
    .on_unknown_repository = unexpected,
    .on_unreadable = not_loaded,
    .on_not_started = failed,
};

/// The whole of pan or kitchen. Returns the exit code.
int run_tool(const Tool& tool, int argc, char** argv);

}  // namespace samovar::cli
