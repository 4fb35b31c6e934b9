#include <algorithm>
#include <limits>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/log_text.h"

namespace samovar::engine {
namespace {

struct Settings {
  LogLevel level = LogLevel::basic;
  bool shows_names = false;
  bool has_limit = false;
  int limit = 5;
  std::string message;
  std::vector<ListedField> fields;

  void declare(meta::Form& form) {
    form.choice(level, {"loglevel", "Log level"},
                {{"log_level_nothing", LogLevel::nothing},
                 {"log_level_error", LogLevel::error},
                 {"log_level_minimal", LogLevel::minimal},
                 {"log_level_basic", LogLevel::basic},
                 {"log_level_detailed", LogLevel::detailed},
                 {"log_level_debug", LogLevel::debug},
                 {"log_level_rowlevel", LogLevel::row_level}});
    form.flag(shows_names, {"displayHeader", "Print field names"});
    form.flag(has_limit, {"limitRows", "Limit rows"});
    form.integer(limit, {"limitRowsNumber", "Number of rows to print"});
    form.text(message, {"logmessage", "Message"});
    form.list(fields, {"fields/field", "Fields (all if none are listed)", meta::Code{"field_"}});
  }
};

class WriteToLog final : public StreamStep {
 public:
  WriteToLog(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {
    const Layout& input = context.input();
    for (const std::size_t field : columns_or_all(settings.fields, input)) {
      text_.add(input, field, context.value_options());
      labels_.push_back(settings.shows_names ? input[field].name + " = " : "");
    }

    // As in Kettle, a limit of 0 still prints one row.
    if (settings.has_limit) limit_ = std::max(settings.limit, 1);
    if (settings.level == LogLevel::nothing || !context.log().shows(settings.level)) limit_ = 0;
  }

  void run(Streams& streams) override {
    while (std::optional<Batch> batch = streams.read()) {
      if (logged_ < limit_) log(batch->slice(0, std::min(batch->rows, limit_ - logged_)));
      streams.write(std::move(*batch));
    }
  }

 private:
  void log(const Batch& batch) {
    const std::string message = context_.expand(settings_.message);
    for (const std::vector<std::string>& values : text_.of(batch)) {
      std::string entry = fmt::format("\n------------> Linenr {}------------------------------\n", ++logged_);
      if (!message.empty()) entry += message + "\n\n";
      for (std::size_t field = 0; field < values.size(); ++field) entry += labels_[field] + values[field] + '\n';
      context_.log().write(settings_.level, entry + "\n====================");
    }
  }

  const Settings& settings_;
  StepContext& context_;
  LogText text_;
  std::vector<std::string> labels_;
  std::size_t limit_ = std::numeric_limits<std::size_t>::max();
  std::size_t logged_ = 0;
};

const StepRegistration<WriteToLog, Settings> registration({
    .id = "WriteToLog",
    .label = "Write to log",
    .category = "Utility",
    .summary = "Writes a message and fields of each row to the log, and passes the rows on.",
});

}  // namespace
}  // namespace samovar::engine
