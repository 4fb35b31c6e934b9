#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/log_text.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

enum class Ending { unstated, abort, abort_with_error, safe_stop };

struct Settings {
  std::string threshold;
  std::string message;
  bool logs_rows = false;
  Ending ending = Ending::unstated;
  bool is_error = true;

  void declare(meta::Form& form) {
    form.text(threshold, {"row_threshold", "Abort threshold"});
    form.text(message, {"message", "Message"});
    form.flag(logs_rows, {"always_log_rows", "Always log rows"});
    form.choice(
        ending, {"abort_option", "How to stop"},
        {{"ABORT", Ending::abort}, {"ABORT_WITH_ERROR", Ending::abort_with_error}, {"SAFE_STOP", Ending::safe_stop}});
    form.flag(is_error, {"abort_with_error", "Abort with an error (if no way to stop is chosen)"});
    if (ending == Ending::unstated) ending = is_error ? Ending::abort_with_error : Ending::abort;
  }
};

class Abort final : public StreamStep {
 public:
  Abort(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {}

  void run(Streams& streams) override {
    const std::size_t threshold = read_threshold();
    const LogLevel level = settings_.logs_rows ? LogLevel::minimal : LogLevel::row_level;
    std::size_t seen = 0;
    while (std::optional<Batch> batch = streams.read()) {
      const std::size_t allowed = std::min(batch->rows, threshold - seen);
      const Batch passed = batch->slice(0, allowed);
      if (context_.log().shows(level)) {
        std::size_t number = seen;
        for (const std::string& row : describe(passed)) {
          context_.log().write(level, fmt::format("Seen row nr {} : {}", ++number, row));
        }
      }
      seen += allowed;
      if (allowed > 0) streams.write(passed);
      if (allowed < batch->rows) return stop(batch->slice(allowed, batch->rows), seen + 1, streams);
    }
  }

 private:
  std::size_t read_threshold() const {
    const std::string text = context_.expand(settings_.threshold);
    const auto threshold = meta::parse_integer<std::size_t>(meta::trimmed(text));
    if (!threshold && !text.empty()) context_.log().error("The threshold '{}' is no number of rows: using 0", text);
    return threshold.value_or(0);
  }

  std::vector<std::string> describe(const Batch& batch) const {
    LogText text;
    const Layout& input = context_.input();
    for (std::size_t field = 0; field < input.size(); ++field) text.add(input, field, context_.value_options());
    std::vector<std::string> rows;
    for (const std::vector<std::string>& values : text.of(batch)) {
      std::string& row = rows.emplace_back();
      for (const std::string& value : values) row += fmt::format("{}[{}]", row.empty() ? "" : ", ", value);
    }
    return rows;
  }

  /// `rest` starts with the row that passed the threshold.
  void stop(Batch rest, std::size_t number, Streams& streams) const {
    const std::string_view how = settings_.ending == Ending::abort       ? "Abort the running transformation"
                                 : settings_.ending == Ending::safe_stop ? "Stop input processing"
                                                                         : "Abort and log as an error";
    context_.log().error("Row nr {} causing abort \"{}\": {}", number, how, describe(rest.slice(0, 1)).front());
    std::string message = context_.expand(settings_.message);
    if (message.empty()) message = fmt::format("Aborting after having seen {} rows.", number);
    if (settings_.ending == Ending::abort_with_error) throw UserError("{}", message);
    context_.log().error("{}", message);
    if (settings_.ending == Ending::abort) return context_.stop_run(StepContext::Stop::at_once);

    context_.stop_run(StepContext::Stop::sources_first);
    for (std::optional<Batch> batch = std::move(rest); batch; batch = streams.read()) streams.write(std::move(*batch));
  }

  const Settings& settings_;
  StepContext& context_;
};

const StepRegistration<Abort, Settings> registration({
    .id = "Abort",
    .label = "Abort",
    .category = "Flow",
    .summary = "Stops the transformation when more rows arrive than a threshold allows.",
});

}  // namespace
}  // namespace samovar::engine
