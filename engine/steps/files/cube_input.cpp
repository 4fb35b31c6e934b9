#include <algorithm>

#include "engine/files/archives.h"
#include "engine/files/input_file.h"
#include "engine/runtime/step.h"
#include "engine/steps/files/cube_format.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string file;
  std::string limit;
  bool adds_result_file = false;

  void declare(meta::Form& form) {
    form.text(file, {"file/name", "File", meta::Role::file_read, meta::Code{"file_name"}});
    form.text(limit, {"limit", "Most rows to read"});
    form.flag(adds_result_file, {"addfilenameresult", "Add the file to the result"});
  }
};

class CubeInput final : public StreamStep {
 public:
  CubeInput(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {
    context.learns_layout_when_opened();
  }

  void open() override {
    const FileName file = FileName::parse(context_.expand(settings_.file), context_.variables());
    reader_.emplace(gunzipped(open_input(file, context_.session()), file.shown()), file.shown(),
                    context_.value_options());
    context_.output() = reader_->layout();
    if (settings_.adds_result_file) context_.add_result_file(file.location);
  }

  void run(Streams& streams) override {
    const std::int64_t limit = whole_number_or(0, settings_.limit, context_);
    for (std::size_t left = limit > 0 ? static_cast<std::size_t>(limit) : SIZE_MAX; left > 0;) {
      Batch batch = reader_->read(std::min(left, context_.batch_rows()));
      if (batch.rows == 0) break;
      left -= batch.rows;
      context_.counters().input += static_cast<std::int64_t>(batch.rows);
      streams.write(std::move(batch));
    }
  }

 private:
  const Settings& settings_;
  StepContext& context_;
  std::optional<CubeReader> reader_;
};

const StepRegistration<CubeInput, Settings> registration({
    .id = "CubeInput",
    .label = "De-serialize from file",
    .category = "Input",
    .summary = "Reads the rows of a cube file, which brings its own fields, types and formats.",
});

}  // namespace
}  // namespace samovar::engine
