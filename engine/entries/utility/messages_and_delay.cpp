#include "engine/jobs/entry.h"
#include "engine/runtime/wall_clock.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// To report a failure, or to wait after one, is not to handle it.
constexpr EntryTraits bystander{.keeps_errors = true};

struct Message {
  void log(const EntryContext& context) const {
    const std::string about = context.expand(subject);
    const std::string said = context.expand(text);
    if (!said.empty() && level != LogLevel::nothing)
      (about.empty() ? context.log : context.log.about(about)).write(level, said);
  }

  std::string subject;
  std::string text;
  LogLevel level = LogLevel::basic;
};

struct LogMessage : Message {
  void declare(meta::Form& form) {
    form.text(subject, {"logsubject", "Subject"});
    form.text(text, {"logmessage", "Message"});
    form.choice(level, {"loglevel", "Log level"}, log_level_choices);
  }
};

struct MessageBox : Message {
  void declare(meta::Form& form) {
    form.text(subject, {"titremessage", "Title"});
    form.text(text, {"bodymessage", "Message"});
  }
};

template <typename Settings>
bool say(const Settings& settings, EntryContext& context) {
  settings.log(context);
  return true;
}

struct Delay {
  void declare(meta::Form& form) {
    form.text(time, {"maximumTimeout", "Time to wait"});
    form.choice(unit_seconds, {"scaletime", "In seconds (0), minutes (1) or hours (2)"},
                {{"0", 1}, {"1", 60}, {"2", 3600}});
    if (meta::trimmed(time) == "0") form.differs("maximumTimeout", "a wait of 0 ends at once, and in Kettle never");
  }

  std::string time = "0";
  int unit_seconds = 1;
};

bool delay(const Delay& settings, EntryContext& context) {
  const std::string text = context.expand(settings.time);
  const int count = meta::parse_integer<int>(meta::trimmed(text)).value_or(-1);
  if (count < 0) throw UserError("the time to wait, '{}', is not a whole number", text);
  return context.sleep(std::min(std::chrono::seconds(count) * settings.unit_seconds, longest_wait));
}

const EntryRegistration<LogMessage, say<LogMessage>> log_type(
    {
        .id = "WRITE_TO_LOG",
        .label = "Write to log",
        .category = "Utility",
        .summary = "Logs a message. The errors of the entry before it still count.",
    },
    bystander);
const EntryRegistration<MessageBox, say<MessageBox>> box_type(
    {
        .id = "MSGBOX_INFO",
        .label = "Display message box",
        .category = "Utility",
        .summary = "Logs the message that Spoon would show. The errors of the entry before it still count.",
    },
    bystander);
const EntryRegistration<Delay, delay> delay_type(
    {
        .id = "DELAY",
        .label = "Wait for",
        .category = "Utility",
        .summary = "Waits for a time. The errors of the entry before it still count.",
    },
    bystander);

}  // namespace
}  // namespace samovar::engine
