#pragma once

#include <string>

#include "engine/runtime/step_context.h"
#include "meta/settings.h"

namespace samovar::engine {

/// How the steps that write files build a file's name.
struct OutputNameSettings {
  std::string name;
  std::string extension;
  bool adds_date = false;
  bool adds_time = false;
  bool uses_time_format = false;
  std::string time_format;
  bool adds_copy = false;
  bool adds_partition = false;

  void declare(meta::Form& form) {
    form.text(name, {"file/name", "File", meta::Role::file_written, meta::Code{"file_name"}});
    form.text(extension, {"file/extention", "Extension", meta::Code{"file_extention"}});
    form.flag(adds_date, {"file/add_date", "Add the date to the name", meta::Code{"file_add_date"}});
    form.flag(adds_time, {"file/add_time", "Add the time to the name", meta::Code{"file_add_time"}});
    form.flag(uses_time_format, {"file/SpecifyFormat", "Add the date and time in a given format"});
    form.text(time_format, {"file/date_time_format", "Format of the date and time"});
    form.flag(adds_copy, {"file/split", "Add the step's copy number to the name", meta::Code{"file_add_stepnr"}});
    form.flag(adds_partition, {"file/haspartno", "Add the partition's id to the name", meta::Code{"file_add_partnr"}});
  }

  /// What follows the name: the present date and time, the copy number and the partition, as far as they are asked for.
  std::string stamp(const StepContext& context) const;
  /// With its dot, if there is one.
  std::string ending(const StepContext& context) const;
};

}  // namespace samovar::engine
