#include "repo-server/support/server_log.h"

#include <cstdio>
#include <ctime>

#include "repo-server/support/json_writer.h"

namespace samovar {

void log_event(std::string_view event, std::initializer_list<LogField> fields) {
  Json line = Json().time("time", std::time(nullptr)).text("event", event);
  for (const auto& [name, value] : fields) {
    const auto* text = std::get_if<std::string_view>(&value);
    if (text == nullptr) line.integer(name, std::get<std::int64_t>(value));
    if (text != nullptr && !text->empty()) line.text(name, *text);
  }
  std::fputs(line.line().c_str(), stderr);
}

}  // namespace samovar
