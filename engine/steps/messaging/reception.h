#pragma once

#include "engine/runtime/bookkeeper.h"
#include "engine/runtime/rehearsal.h"
#include "engine/runtime/variables.h"
#include "engine/steps/content_type.h"
#include "engine/steps/messaging/broker_settings.h"
#include "engine/steps/setting_values.h"
#include "meta/recoder.h"

namespace samovar::engine {

struct ReceptionSettings : BrokerSettings {
  struct Property {
    void declare(meta::Form& form) {
      form.text(name, {"name", "Property"});
      form.text(field, {"field", "Field for it, if that has another name", meta::Role::new_field});
    }

    std::string name;
    std::string field;
  };

  void declare_reception(meta::Form& form) {
    constexpr meta::Role added = meta::Role::new_field;
    declare_broker(form);
    form.text(subscription, {"subscription", "Name of a durable subscription to the topic"});
    form.text(client_id, {"client_id", "Client id"});
    form.text(most_messages, {"max_messages", "End after so many messages"});
    form.text(idle_time, {"receive_timeout", "End after so many milliseconds without one"});
    form.text(time_limit, {"time_limit", "End after so many milliseconds in all"});
    form.text(body_field, {"message_field", "Field for the message", added});
    form.choice(body_type, {"message_field_type", "Its type"}, {{"String", Type::string}, {"Binary", Type::binary}});
    form.text(destination_field, {"destination_field", "Field for the destination", added});
    form.text(id_field, {"id_field", "Field for the message id", added});
    form.text(correlation_field, {"correlation_id_field", "Field for the correlation id", added});
    form.text(type_field, {"message_type_field", "Field for the message type", added});
    form.text(time_field, {"timestamp_field", "Field for when it was sent", added});
    form.text(redelivered_field, {"redelivered_field", "Field for whether it may have come before", added});
    form.list(properties, {"properties/property", "Properties", meta::Code{"property_"}});
  }

  std::string subscription;
  std::string client_id;
  std::string most_messages;
  std::string idle_time;
  std::string time_limit;
  std::string body_field = "message";
  Type body_type = Type::string;
  std::string destination_field;
  std::string id_field;
  std::string correlation_field;
  std::string type_field;
  std::string time_field;
  std::string redelivered_field;
  std::vector<Property> properties;
};

/// A step that makes rows of messages. Those that it has marked as handled are acknowledged when the run has succeeded,
/// if not before.
class Reception : public StreamStep, public Bookkeeper {
 public:
  /// Steps conclude in their order, so a connection that is lost keeps those that follow from committing.
  void conclude() final {
    if (receiver_) receiver_->require_connection();
  }

  void record_success() final {
    if (!receiver_) return;
    try {
      acknowledge();
      receiver_->leave();
    } catch (const UserError& error) {
      throw UserError("the rows are through, but their messages may be delivered again: {}", error.what());
    }
  }

 protected:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::milliseconds;

  /// When a batch is full. The time counts from its first message, and 0 is no limit.
  struct Portion {
    std::int64_t messages = 0;
    Milliseconds time{};
    std::size_t bytes = 0;
  };

  Reception(const ReceptionSettings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        broker_(settings.broker(context)),
        destination_(settings.destination(context)),
        receiving_{context.expand(settings.subscription)},
        idle_time_(number_up_to(longest_time, settings.idle_time, "the time without a message", context)),
        time_limit_(number_up_to(longest_time, settings.time_limit, "the time in all", context)) {
    if (const auto most = number_up_to(receiving_.most, settings.most_messages, "the number of messages", context)) {
      receiving_.most = most;
    }
    broker_.client_id = context.expand(settings.client_id);
    if (!destination_.is_topic && !receiving_.subscription.empty()) throw UserError("only a topic has subscriptions");
    if (destination_.is_topic && context.copies() > 1) throw UserError("a topic is read by one copy of a step");
    if (context.has_input()) throw UserError("it takes no rows, so no hop may lead to it");
    lay_out();
  }

  StepContext& context() const { return context_; }
  const Layout& message_layout() const { return layout_; }
  MessageReceiver& receiver() const { return *receiver_; }
  bool has_end() const {
    return idle_time_.count() > 0 || time_limit_.count() > 0 || receiving_.most < Receiving().most;
  }

  void acknowledge() {
    if (!context_.variables().is_on(rehearsal_variable)) receiver_->acknowledge();
  }

  void connect(std::int64_t most_ahead = 0) {
    if (most_ahead > 0) receiving_.most_ahead = std::min(receiving_.most_ahead, most_ahead);
    module_function<decltype(samovar_open_receiver)>("network", "samovar_open_receiver")(
        broker_, destination_, receiving_, settings_.network_options(context_), receiver_);
    context_.log().basic("Receiving from the {} {}", destination_.is_topic ? "topic" : "queue", destination_.name);
  }

  /// Nothing at the end.
  std::optional<Batch> next_rows(const Portion& portion, Streams& streams) {
    BatchBuilder rows(layout_);
    const auto after = [](Milliseconds time) {
      return time.count() > 0 ? Clock::now() + time : Clock::time_point::max();
    };
    if (!end_) end_ = after(time_limit_);
    // Time that the rows before have taken is not idle time.
    auto idle_end = after(idle_time_);
    auto portion_end = Clock::time_point::max();
    for (std::size_t bytes = 0; bytes < portion.bytes && received_ < receiving_.most;) {
      const auto now = Clock::now();
      if (now >= std::min(*end_, portion_end)) break;
      const auto soonest = std::min({*end_, portion_end, idle_end, now + Milliseconds(100)});
      const std::optional<Message> message = receive(std::chrono::ceil<Milliseconds>(soonest - now), streams);
      if (!message) {
        if (Clock::now() >= idle_end) end_ = idle_end;
        continue;
      }
      ++received_;
      ++context_.counters().input;
      for (std::size_t field = 0; field < readers_.size(); ++field) readers_[field](*message, rows[field]);
      rows.end_row();
      bytes += message->body.size();
      idle_end = after(idle_time_);
      if (rows.rows() == 1) portion_end = after(portion.time);
      if (std::cmp_equal(rows.rows(), portion.messages)) break;
    }
    return rows.rows() > 0 ? std::optional(rows.finish()) : std::nullopt;
  }

 private:
  using Reader = std::function<void(const Message&, Column&)>;

  /// A stop unwinds the step from here, and is not taken for a failure.
  std::optional<Message> receive(Milliseconds patience, Streams& streams) {
    try {
      if (std::optional<Message> message = receiver_->receive(patience)) return message;
    } catch (const UserError&) {
      streams.flush();
      throw;
    }
    streams.sleep({});
    return std::nullopt;
  }

  void lay_out() {
    const auto add = [&](const std::string& name, Type type, Reader reader) {
      if (name.empty()) return;
      layout_.add({context_.expand(name), type});
      readers_.push_back(std::move(reader));
    };
    const auto text = [](std::string Message::*member) {
      return [member](const Message& message, Column& column) { push_checked(message.*member, message, column); };
    };
    add(settings_.body_field, settings_.body_type, push_body);
    add(settings_.destination_field, Type::string,
        [this](const Message& /*message*/, Column& column) { push_text(destination_.name, column); });
    add(settings_.id_field, Type::string, text(&Message::id));
    add(settings_.correlation_field, Type::string, text(&Message::correlation_id));
    add(settings_.type_field, Type::string, text(&Message::type));
    add(settings_.time_field, Type::date, [](const Message& message, Column& column) {
      message.time == 0 ? column.push_null() : column.push(message.time);
    });
    add(settings_.redelivered_field, Type::boolean,
        [](const Message& message, Column& column) { column.push(static_cast<std::uint8_t>(message.is_redelivered)); });
    for (const ReceptionSettings::Property& property : settings_.properties) {
      add(property.field.empty() ? property.name : property.field, Type::string,
          [name = context_.expand(property.name)](const Message& message, Column& column) {
            const auto found = std::ranges::find(message.properties, name, &Header::name);
            push_checked(found != message.properties.end() ? found->value : "", message, column);
          });
    }
  }

  static UserError unreadable(const Message& message, std::string_view cause) {
    return UserError("the message {:?} {}, and stays with the broker", message.id, cause);
  }

  static void push_checked(std::string_view text, const Message& message, Column& column) {
    if (meta::find_invalid_utf8(text)) throw unreadable(message, "has a property that is not UTF-8");
    push_text(text, column);
  }

  static void push_body(const Message& message, Column& column) {
    if (column.type() == Type::binary) return push_text(message.body, column);
    if (message.shape == Message::Shape::structure) {
      throw unreadable(message, "is a map, a list or the like, which only a Binary field can take");
    }
    std::string_view text = message.body;
    std::string recoded;
    const std::string charset =
        message.shape == Message::Shape::bytes ? charset_in(message.content_type).value_or("") : "";
    if (!meta::Recoder::is_utf8(charset)) {
      if (meta::Recoder(charset, "UTF-8").recode(text, recoded) != meta::Recoder::Outcome::done) {
        throw unreadable(message, fmt::format("is not in {}, as it says, so only a Binary field can take it", charset));
      }
      text = recoded;
    }
    if (meta::find_invalid_utf8(text)) throw unreadable(message, "is not UTF-8, so only a Binary field can take it");
    push_text(text, column);
  }

  const ReceptionSettings& settings_;
  StepContext& context_;
  Broker broker_;
  Destination destination_;
  Receiving receiving_;
  Milliseconds idle_time_;
  Milliseconds time_limit_;
  Layout layout_;
  std::vector<Reader> readers_;
  std::optional<Clock::time_point> end_;
  std::int64_t received_ = 0;
  std::unique_ptr<MessageReceiver> receiver_;
};

}  // namespace samovar::engine
