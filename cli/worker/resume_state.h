#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/jobs/job.h"

/// A job's resume points as the text that the server keeps, sealed. It is a stored format: JSON with a `version`, and
/// for each point its entry, the variables that the job had changed, the result files, and the rows as a cube file.
namespace samovar::cli {

/// `initial` is what the job's variables were at its start. Nothing if the text would pass 4 MB.
std::optional<std::string> write_resume_state(const std::vector<engine::ResumePoint>& points,
                                              const engine::Variables::Map& initial);
std::vector<engine::ResumePoint> read_resume_state(std::string_view text, const engine::Variables::Map& initial);

}  // namespace samovar::cli
