#pragma once

#include <algorithm>

#include "engine/modules/module.h"
#include "engine/network/messaging.h"
#include "engine/runtime/location.h"
#include "engine/runtime/session.h"
#include "engine/runtime/step.h"
#include "meta/text.h"

/// What the steps that send and those that receive have in common.
namespace samovar::engine {

/// Kettle's JMS steps keep their settings as `<property name="NAME"><value>`.
class JmsProperties {
 public:
  explicit JmsProperties(meta::Form& form) { form.tree(all_, {"step-props", "The settings, as Kettle names them"}); }

  std::vector<std::string> values(std::string_view name) const {
    std::vector<std::string> found;
    if (all_ == nullptr) return found;
    for (const meta::Element& group : all_->children) {
      for (const meta::Element& property : group.children) {
        const std::string* named = property.attribute("name");
        if (named == nullptr || *named != name) continue;
        for (const meta::Element& value : property.children) found.push_back(value.text);
      }
    }
    return found;
  }

  std::string operator()(std::string_view name, std::string_view otherwise = "") const {
    const std::vector<std::string> found = values(name);
    return found.empty() || found.front().empty() ? std::string(otherwise) : found.front();
  }

 private:
  const meta::Element* all_ = nullptr;
};

/// 0 for an empty setting.
inline std::int64_t number_up_to(std::int64_t most, std::string_view setting, std::string_view what,
                                 const StepContext& context) {
  const std::string text(meta::trimmed(context.expand(setting)));
  const std::int64_t number = text.empty() ? 0 : meta::parse_integer<std::int64_t>(text).value_or(-1);
  if (number < 0 || number > most)
    throw UserError("{} must be a whole number from 0 to {}, not '{}'", what, most, text);
  return number;
}

/// The longest time that AMQP can state, in milliseconds.
constexpr std::int64_t longest_time = std::numeric_limits<std::uint32_t>::max();

struct BrokerSettings {
  void declare_broker(meta::Form& form) {
    form.text(url, {"url", "Broker, as amqp://HOST:PORT or amqps://HOST:PORT"});
    form.text(user, {"username", "User"});
    form.text(password, {"password", "Password", meta::Role::secret});
    form.choice(destination_type, {"destination_type", "Destination type"},
                std::to_array<meta::Choice<std::string>>({{"QUEUE", "QUEUE"}, {"TOPIC", "TOPIC"}}));
    form.text(destination_name, {"destination", "Destination name"});
    form.text(exchange, {"exchange", "On RabbitMQ, the exchange of a topic"});
  }

  void adopt_broker(const JmsProperties& kettle, meta::Form& form) {
    const std::string prefix = kettle("CONNECTION_TYPE") == "WEBSPHERE" ? "IBMMQ_" : "AMQ_";
    url = kettle(prefix + "URL");
    user = kettle(prefix + "USERNAME");
    password = kettle(prefix + "PASSWORD");
    destination_name = kettle("DESTINATION");
    destination_type = kettle("DESTINATION_TYPE", "QUEUE");
    if (kettle("USE_JNDI") == "true") form.refuse("step-props", "USE_JNDI", "a broker cannot be looked up by JNDI");
    if (meta::trimmed(url).starts_with("mq:")) form.refuse("step-props", "IBMMQ_URL", std::string(no_mq_url));
    insists_on_tls = kettle("SSL_ENABLED") == "true";
    if (!insists_on_tls) return;
    trust_store = kettle("SSL_TRUSTSTORE_PATH");
    trust_store_password = kettle("SSL_TRUSTSTORE_PASSWORD");
    if (!kettle("SSL_KEYSTORE_PATH").empty()) {
      form.refuse("step-props", "SSL_KEYSTORE_PATH", "client certificates are not supported");
    }
  }

  Destination destination(const StepContext& context) const {
    const std::string type = context.expand(destination_type);
    if (type != "QUEUE" && type != "TOPIC") throw UserError("the destination type is QUEUE or TOPIC, not '{}'", type);
    Destination found{context.expand(destination_name), type == "TOPIC", context.expand(exchange)};
    if (found.name.empty()) throw UserError("no {} is named", found.is_topic ? "topic" : "queue");
    return found;
  }

  /// No message shows the URL, which may hold a password by mistake.
  Broker broker(const StepContext& context) const {
    const std::string expanded = context.expand(url);
    std::string_view rest = meta::trimmed(expanded);
    const auto take_until = [&](std::string_view ends) {
      const std::string_view part = rest.substr(0, rest.find_first_of(ends));
      rest.remove_prefix(part.size());
      return part;
    };
    const std::string_view scheme = take_until(":");
    if (scheme == "mq") throw UserError("{}", no_mq_url);
    // Artemis speaks AMQP on the port of its own protocol.
    const bool is_artemis = scheme == "tcp";
    if ((scheme != "amqp" && scheme != "amqps" && !is_artemis) || !rest.starts_with("://")) {
      throw UserError("the broker's URL must start with amqp://, amqps:// or tcp://");
    }
    if (rest.find('@') != std::string_view::npos) throw UserError("the login has its own settings, outside the URL");
    rest.remove_prefix(3);
    std::string_view host = take_until("/?");
    const std::string_view path = take_until("?");
    if (!rest.empty() && !is_artemis) throw UserError("the broker's URL takes no options");
    const std::size_t colon = host.ends_with(']') ? std::string_view::npos : host.rfind(':');
    const std::string_view port = colon == std::string_view::npos ? "" : host.substr(colon + 1);
    host = host.substr(0, colon);
    const bool uses_tls = scheme == "amqps" || insists_on_tls || rest.find("sslEnabled=true") != std::string_view::npos;
    const int usual_port = uses_tls ? 5671 : 5672;
    return {.host = std::string(host),
            .port = port_number(port, is_artemis ? 61616 : usual_port),
            .uses_tls = uses_tls,
            .virtual_host = std::string(path.substr(path.empty() ? 0 : 1)),
            .login = {context.expand(user), revealed(password, context.variables())}};
  }

  NetworkOptions network_options(const StepContext& context) const {
    auto options = NetworkOptions::from(context.variables(), context.session().repository(), context.stop_token());
    if (trust_store.empty()) return options;
    options.trust_store = Location::parse(context.expand(trust_store), context.variables());
    options.trust_store_password = revealed(trust_store_password, context.variables());
    return options;
  }

  static constexpr std::string_view no_mq_url =
      "IBM MQ is reached through an AMQP channel: give its port as amqp://HOST:PORT, instead of the mq:// URL";

  std::string url;
  std::string user;
  std::string password;
  std::string destination_type = "QUEUE";
  std::string destination_name;
  std::string exchange = "amq.topic";
  bool insists_on_tls = false;
  std::string trust_store;
  std::string trust_store_password;
};

}  // namespace samovar::engine
