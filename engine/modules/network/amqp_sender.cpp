#include <deque>

#include "engine/modules/network/amqp_link.h"
#include "engine/modules/network/rabbitmq.h"
#include "engine/runtime/wall_clock.h"

namespace samovar::engine {
namespace {

pn_atom_t atom_of(const std::string& text) { return {.type = PN_STRING, .u = {.as_bytes = bytes_of(text)}}; }

class Sender final : public MessageSender {
 public:
  Sender(const Broker& broker, const Destination& destination, const Sending& sending, const NetworkOptions& options)
      : connection_(broker, random_name(), options), sending_(sending), is_topic_(destination.is_topic) {
    const auto held = connection_.lock();
    const int version = connection_.rabbitmq_version();
    is_rabbitmq_ = version != 0;
    if (is_rabbitmq_ && sending.milliseconds_of_delay > 0) throw UserError("RabbitMQ cannot delay a delivery");
    link_ = connection_.add_link(true, destination.name);
    aim(pn_link_target(link_),
        is_rabbitmq_ ? RabbitMq{broker, options, version}.prepare_target(destination) : destination.name, destination);
    connection_.attach(link_);
  }

  void send(const Message& message) override {
    const auto held = connection_.lock();
    compose(message);
    connection_.pump_until([&] { return pn_link_credit(link_) > 0; });
    const std::string tag = std::to_string(++sent_);
    pn_delivery_t* delivery = pn_delivery(link_, bytes_of(tag));
    pn_rwbytes_t bytes{};
    const auto size = pn_message_send(message_.get(), link_, &bytes);
    std::free(bytes.start);
    if (size < 0) throw UserError("a message cannot be encoded");
    unconfirmed_.push_back({delivery, size});
    unconfirmed_bytes_ += size;
    constexpr std::int64_t bytes_between_flushes = 64 << 10;
    unflushed_bytes_ += size;
    if (unflushed_bytes_ < bytes_between_flushes) return;
    unflushed_bytes_ = 0;
    connection_.flush();
    while (unconfirmed_bytes_ > bytes_ahead) confirm_oldest();
  }

  std::vector<Refusal> confirm() override {
    const auto held = connection_.lock();
    while (!unconfirmed_.empty()) confirm_oldest();
    place_ = 0;
    return std::exchange(refusals_, {});
  }

  void leave() override {
    const auto held = connection_.lock();
    connection_.detach(link_, true);
  }

 private:
  struct Unconfirmed {
    pn_delivery_t* delivery = nullptr;
    std::int64_t bytes = 0;
  };

  void confirm_oldest() {
    pn_delivery_t* delivery = unconfirmed_.front().delivery;
    connection_.pump_until([&] { return pn_delivery_settled(delivery); });
    const std::uint64_t outcome = pn_delivery_remote_state(delivery);
    // This is how RabbitMQ 4 says that a topic has no subscriber.
    const bool is_unheard = outcome == PN_RELEASED && is_topic_ && is_rabbitmq_;
    if (outcome != PN_ACCEPTED && !is_unheard) {
      const std::string reason = reason_in(pn_disposition_condition(pn_delivery_remote(delivery)));
      refusals_.push_back({place_, fmt::format("the broker {} has not accepted the message{}{}", connection_.peer(),
                                               reason.empty() ? "" : ": ", reason)});
    }
    pn_delivery_settle(delivery);
    unconfirmed_bytes_ -= unconfirmed_.front().bytes;
    unconfirmed_.pop_front();
    ++place_;
  }

  void compose(const Message& from) {
    pn_message_t* message = message_.get();
    pn_message_clear(message);
    pn_message_set_durable(message, sending_.is_persistent);
    pn_message_set_priority(message, sending_.priority);
    pn_message_set_creation_time(message, from.time);
    if (!from.id.empty()) pn_message_set_id(message, atom_of(from.id));
    if (!from.correlation_id.empty()) pn_message_set_correlation_id(message, atom_of(from.correlation_id));
    if (!from.type.empty()) pn_message_set_subject(message, from.type.c_str());
    const std::int64_t now = milliseconds_now();
    if (sending_.milliseconds_to_live > 0) {
      pn_message_set_ttl(message, sending_.milliseconds_to_live);
      pn_message_set_expiry_time(message, now + sending_.milliseconds_to_live);
    }
    if (sending_.milliseconds_of_delay > 0) {
      pn_data_t* annotations = entered_map(pn_message_annotations(message));
      pn_data_put_symbol(annotations, bytes_of("x-opt-delivery-time"));
      pn_data_put_long(annotations, now + sending_.milliseconds_of_delay);
    }
    pn_data_t* properties = from.properties.empty() ? nullptr : entered_map(pn_message_properties(message));
    for (const auto& [name, value] : from.properties) {
      pn_data_put_string(properties, bytes_of(name));
      pn_data_put_string(properties, bytes_of(value));
    }

    const bool is_text = from.shape == Message::Shape::text;
    // RabbitMQ's other protocols show only a data section as it was meant.
    if (is_text && !is_rabbitmq_) {
      pn_data_put_string(pn_message_body(message), bytes_of(from.body));
      return;
    }
    pn_message_set_inferred(message, true);
    pn_message_set_content_type(message, is_text ? "text/plain; charset=utf-8" : "application/octet-stream");
    pn_data_put_binary(pn_message_body(message), bytes_of(from.body));
  }

  static pn_data_t* entered_map(pn_data_t* data) {
    pn_data_put_map(data);
    pn_data_enter(data);
    return data;
  }

  AmqpConnection connection_;
  Sending sending_;
  bool is_topic_;
  bool is_rabbitmq_ = false;
  pn_link_t* link_ = nullptr;
  ProtonMessage message_{pn_message(), pn_message_free};
  std::deque<Unconfirmed> unconfirmed_;
  std::vector<Refusal> refusals_;
  std::size_t place_ = 0;  ///< Of the oldest that is unconfirmed.
  std::uint64_t sent_ = 0;
  std::int64_t unconfirmed_bytes_ = 0;
  std::int64_t unflushed_bytes_ = 0;
};

}  // namespace

void samovar_open_sender(const Broker& broker, const Destination& destination, const Sending& sending,
                         const NetworkOptions& options, std::unique_ptr<MessageSender>& sender) {
  sender = std::make_unique<Sender>(broker, destination, sending, options);
}

}  // namespace samovar::engine
