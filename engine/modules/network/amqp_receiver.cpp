#include <algorithm>

#include "engine/modules/network/amqp_link.h"
#include "engine/modules/network/rabbitmq.h"
#include "engine/text/hex.h"

namespace samovar::engine {
namespace {

using namespace std::chrono_literals;

std::string text_of(const pn_atom_t& atom) {
  const auto& value = atom.u;
  switch (atom.type) {
    case PN_STRING:
    case PN_SYMBOL: return std::string(view_of(value.as_bytes));
    case PN_BINARY: return in_hex(view_of(value.as_bytes));
    case PN_UUID: {
      const std::string hex = in_hex({value.as_uuid.bytes, sizeof(value.as_uuid.bytes)});
      return fmt::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                         hex.substr(20));
    }
    case PN_BOOL: return value.as_bool ? "true" : "false";
    case PN_BYTE: return std::to_string(value.as_byte);
    case PN_UBYTE: return std::to_string(value.as_ubyte);
    case PN_SHORT: return std::to_string(value.as_short);
    case PN_USHORT: return std::to_string(value.as_ushort);
    case PN_INT: return std::to_string(value.as_int);
    case PN_UINT: return std::to_string(value.as_uint);
    case PN_LONG: return std::to_string(value.as_long);
    case PN_ULONG: return std::to_string(value.as_ulong);
    case PN_TIMESTAMP: return std::to_string(value.as_timestamp);
    case PN_FLOAT: return fmt::format("{}", value.as_float);
    case PN_DOUBLE: return fmt::format("{}", value.as_double);
    default: return "";
  }
}

/// Whether this is the descriptor of a data, sequence or value section, by its number or by its name.
bool describes_body(const pn_atom_t& descriptor) {
  if (descriptor.type == PN_ULONG) return descriptor.u.as_ulong >= 0x75 && descriptor.u.as_ulong <= 0x77;
  const std::string name = text_of(descriptor);
  return name.starts_with("amqp:data:") || name.starts_with("amqp:amqp-");
}

class Receiver final : public MessageReceiver {
 public:
  Receiver(const Broker& broker, const Destination& destination, const Receiving& receiving,
           const NetworkOptions& options)
      : connection_(broker, container_for(broker, receiving), options), receiving_(receiving) {
    const auto held = connection_.lock();
    const int version = connection_.rabbitmq_version();
    is_rabbitmq_ = version != 0;
    link_ = connection_.add_link(false, is_durable() ? receiving.subscription : destination.name);
    pn_terminus_t* source = pn_link_source(link_);
    aim(source,
        is_rabbitmq_ ? RabbitMq{broker, options, version}.prepare_source(destination, receiving.subscription)
                     : destination.name,
        destination);
    pn_terminus_set_expiry_policy(source, is_durable() ? PN_EXPIRE_NEVER : PN_EXPIRE_WITH_LINK);
    if (is_durable() && !is_rabbitmq_) {
      pn_terminus_set_durability(source, PN_DELIVERIES);
      pn_terminus_set_distribution_mode(source, PN_DIST_MODE_COPY);
    }
    connection_.attach(link_);
  }

  std::optional<Message> receive(std::chrono::milliseconds patience) override {
    const auto held = connection_.lock();
    const auto end = BrokerSocket::Clock::now() + patience;
    for (bool is_first = true;; is_first = false) {
      grant_credit();
      pn_delivery_t* delivery = pn_link_current(link_);
      if (delivery != nullptr && pn_delivery_pending(delivery) > max_answer_bytes) {
        throw UserError("a message is over the limit of {} MiB", max_answer_bytes >> 20);
      }
      if (delivery != nullptr && pn_delivery_aborted(delivery)) {
        pn_delivery_settle(delivery);
      } else if (delivery != nullptr && !pn_delivery_partial(delivery)) {
        return take(delivery);
      } else if (delivery != nullptr) {
        // One that has begun to arrive is waited for, however slow the line.
        connection_.pump_until([&, before = pn_delivery_pending(delivery)] {
          return pn_delivery_pending(delivery) != before || !pn_delivery_partial(delivery);
        });
      } else {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - BrokerSocket::Clock::now());
        if (left <= 0ms && !is_first) return std::nullopt;
        connection_.pump(std::max(left, 0ms));
      }
    }
  }

  void mark_handled() override {
    const auto held = connection_.lock();
    for (pn_delivery_t* delivery : std::exchange(taken_, {})) {
      pn_delivery_update(delivery, PN_ACCEPTED);
      pn_delivery_settle(delivery);
    }
    connection_.flush();
  }

  void require_connection() override {
    const auto held = connection_.lock();
    connection_.pump(0ms);
  }

  void acknowledge() override {
    const auto held = connection_.lock();
    connection_.release_dispositions();
  }

  void leave() override {
    const auto held = connection_.lock();
    // Closing the link of a durable subscription would end the subscription.
    connection_.detach(link_, !is_durable());
  }

 private:
  /// A durable subscription is found again by the client and its own name.
  static std::string container_for(const Broker& broker, const Receiving& receiving) {
    if (!broker.client_id.empty()) return broker.client_id;
    return receiving.subscription.empty() ? random_name() : receiving.subscription;
  }

  bool is_durable() const { return !receiving_.subscription.empty(); }

  UserError undecodable() const {
    return UserError("the broker {} has sent a message that cannot be decoded", connection_.peer());
  }

  /// Only when all that was asked for has come, since RabbitMQ 3 miscounts what is under way. It starts small, and
  /// stays small for large messages.
  void grant_credit() {
    const int queued = pn_link_queued(link_);
    if (pn_link_credit(link_) > queued || queued > last_credit_ / 2) return;
    const std::int64_t fitting = std::max<std::int64_t>(bytes_ahead / (largest_ + 1), 1);
    const std::int64_t credit =
        std::min({4 * last_credit_, fitting, receiving_.most_ahead, receiving_.most - granted_});
    if (credit == 0) return;
    pn_link_flow(link_, static_cast<int>(credit));
    granted_ += credit;
    last_credit_ = credit;
    largest_ /= 2;
    connection_.flush();
  }

  Message take(pn_delivery_t* delivery) {
    std::string bytes(pn_delivery_pending(delivery), '\0');
    pn_link_recv(link_, bytes.data(), bytes.size());
    pn_link_advance(link_);
    largest_ = std::max<std::int64_t>(largest_, std::ssize(bytes));

    pn_message_t* from = message_.get();
    pn_message_clear(from);
    if (pn_message_decode(from, bytes.data(), bytes.size()) != 0) throw undecodable();
    const auto text = [](const char* given) { return given != nullptr ? given : ""; };
    Message message{.id = text_of(pn_message_get_id(from)),
                    .correlation_id = text_of(pn_message_get_correlation_id(from)),
                    .type = text(pn_message_get_subject(from)),
                    .time = pn_message_get_creation_time(from),
                    .content_type = text(pn_message_get_content_type(from)),
                    .is_redelivered = pn_message_get_delivery_count(from) > 0 ||
                                      (is_rabbitmq_ && !pn_message_is_first_acquirer(from))};
    pn_data_t* properties = pn_message_properties(from);
    each_entry(properties, [&](std::string_view name) {
      message.properties.push_back({std::string(name), text_of(pn_data_get_atom(properties))});
    });
    read_body(bytes, message);
    taken_.push_back(delivery);
    return message;
  }

  /// From the sections themselves: a body may have several, of which Proton's message keeps only the last.
  void read_body(std::string_view rest, Message& message) {
    pn_data_t* section = section_.get();
    while (!rest.empty()) {
      pn_data_clear(section);
      const auto size = pn_data_decode(section, rest.data(), rest.size());
      if (size <= 0) throw undecodable();
      const std::string_view encoded = rest.substr(0, size);
      rest.remove_prefix(size);
      pn_data_rewind(section);
      pn_data_next(section);
      pn_data_enter(section);
      pn_data_next(section);
      if (!describes_body(pn_data_get_atom(section)) || !pn_data_next(section)) continue;
      const pn_atom_t value = pn_data_get_atom(section);
      if (value.type == PN_BINARY) {
        message.shape = Message::Shape::bytes;
        message.body += view_of(value.u.as_bytes);
      } else if (value.type == PN_STRING || value.type == PN_NULL || !text_of(value).empty()) {
        message.body = text_of(value);
      } else {
        message.shape = Message::Shape::structure;
        message.body += encoded;
      }
    }
  }

  AmqpConnection connection_;
  Receiving receiving_;
  bool is_rabbitmq_ = false;
  pn_link_t* link_ = nullptr;
  ProtonMessage message_{pn_message(), pn_message_free};
  std::unique_ptr<pn_data_t, decltype(&pn_data_free)> section_{pn_data(0), pn_data_free};
  std::vector<pn_delivery_t*> taken_;
  std::int64_t granted_ = 0;
  std::int64_t last_credit_ = 1;
  std::int64_t largest_ = 0;
};

}  // namespace

void samovar_open_receiver(const Broker& broker, const Destination& destination, const Receiving& receiving,
                           const NetworkOptions& options, std::unique_ptr<MessageReceiver>& receiver) {
  receiver = std::make_unique<Receiver>(broker, destination, receiving, options);
}

}  // namespace samovar::engine
