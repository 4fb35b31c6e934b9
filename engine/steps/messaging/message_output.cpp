#include <random>

#include "engine/runtime/wall_clock.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/messaging/broker_settings.h"

namespace samovar::engine {
namespace {

struct Property {
  void declare(meta::Form& form) {
    form.text(name, {"name", "Name"});
    form.text(value, {"value", "Value"});
    form.text(field, {"field", "Otherwise, the field with the value", meta::Role::field});
  }

  std::string name;
  std::string value;
  std::string field;
};

struct Settings : BrokerSettings {
  void declare(meta::Form& form) {
    declare_broker(form);
    form.text(body_field, {"message_field", "Field to send", meta::Role::field});
    form.flag(is_persistent, {"persistent", "Messages outlast a restart of the broker"});
    form.text(priority, {"priority", "Priority, from 0 to 9"});
    form.text(time_to_live, {"time_to_live", "Time to live, in milliseconds"});
    form.text(delay, {"delivery_delay", "Delivery delay, in milliseconds"});
    form.text(type, {"message_type", "Message type"});
    form.text(id_field, {"id_field", "Field with the message id, instead of a new one", meta::Role::field});
    form.text(correlation_field, {"correlation_id_field", "Field with the correlation id", meta::Role::field});
    form.list(properties, {"properties/property", "Properties", meta::Code{"property_"}});
  }

  std::string body_field = "message";
  bool is_persistent = true;
  std::string priority = "4";
  std::string time_to_live;
  std::string delay;
  std::string type;
  std::string id_field;
  std::string correlation_field;
  std::vector<Property> properties;
  /// These only from Kettle's step.
  std::string correlation_id;
  std::string delivery_mode;
  std::string omits_id;
  std::string omits_time;
};

struct JmsSettings : Settings {
  void declare(meta::Form& form) {
    const JmsProperties kettle(form);
    adopt_broker(kettle, form);
    body_field = kettle("FIELD_TO_SEND");
    priority = kettle("PRIORITY", priority);
    time_to_live = kettle("TIME_TO_LIVE");
    delay = kettle("DELIVERY_DELAY");
    type = kettle("JMS_TYPE");
    correlation_id = kettle("JMS_CORRELATION_ID");
    delivery_mode = kettle("DELIVERY_MODE");
    omits_id = kettle("DISABLE_MESSAGE_ID");
    omits_time = kettle("DISABLE_MESSAGE_TIMESTAMP");
    std::vector<std::string> values = kettle.values("PROPERTY_VALUES");
    const std::vector<std::string> names = kettle.values("PROPERTY_NAMES");
    values.resize(names.size());
    for (std::size_t at = 0; at < names.size(); ++at) properties.push_back({names[at], values[at]});
  }
};

class MessageOutput final : public StreamStep {
 public:
  MessageOutput(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        broker_(settings.broker(context)),
        destination_(settings.destination(context)),
        body_(context.expand(settings.body_field), context),
        id_(field_if_named(settings.id_field)),
        correlation_(field_if_named(settings.correlation_field)),
        omits_id_(is_true(settings.omits_id)),
        omits_time_(is_true(settings.omits_time)) {
    constexpr std::int64_t non_persistent = 1;
    const std::int64_t mode = number_up_to(2, settings.delivery_mode, "the delivery mode", context);
    sending_ = {
        settings.is_persistent && mode != non_persistent,
        static_cast<std::uint8_t>(number_up_to(9, settings.priority, "the priority", context)),
        static_cast<std::uint32_t>(number_up_to(longest_time, settings.time_to_live, "the time to live", context)),
        number_up_to(longest_time, settings.delay, "the delivery delay", context)};
    if (context.input()[body_.column()].type == Type::binary) model_.shape = Message::Shape::bytes;
    model_.type = context.expand(settings.type);
    model_.correlation_id = context.expand(settings.correlation_id);
    for (const Property& property : settings.properties) {
      if (property.name.empty()) continue;
      model_.properties.push_back({context.expand(property.name), context.expand(property.value)});
      property_fields_.push_back(property.value.empty() ? field_if_named(property.field) : std::nullopt);
    }
  }

  void open() override {
    std::random_device random;
    id_prefix_ = fmt::format("ID:{:08x}{:08x}{:08x}-", random(), random(), random());
    module_function<decltype(samovar_open_sender)>("network", "samovar_open_sender")(
        broker_, destination_, sending_, settings_.network_options(context_), sender_);
  }

  void run(Streams& streams) override {
    while (const std::optional<Batch> batch = streams.read()) {
      streams.flush();
      std::vector<MessageSender::Refusal> refusals;
      try {
        send(*batch);
        refusals = sender_->confirm();
      } catch (const UserError&) {
        // A stop unwinds the step here, so that it is not taken for a failure.
        streams.flush();
        throw;
      }
      context_.counters().output += static_cast<std::int64_t>(batch->rows - refusals.size());
      std::vector<std::uint8_t> is_refused(batch->rows);
      for (MessageSender::Refusal& refusal : refusals) {
        is_refused[refusal.place] = 1;
        streams.reject(*batch, {refusal.place, "", std::move(refusal.reason)});
      }
      streams.write(refusals.empty() ? *batch : batch->take(rows_where(is_refused, false)));
    }
    try {
      sender_->leave();
    } catch (const UserError& error) {
      context_.log().detailed("After the last message: {}", error.what());
    }
  }

 private:
  std::optional<FieldText> field_if_named(const std::string& name) const {
    return name.empty() ? std::nullopt : std::optional(FieldText(context_.expand(name), context_));
  }

  bool is_true(const std::string& setting) const { return meta::Element{.text = context_.expand(setting)}.flag_at(""); }

  void send(const Batch& batch) {
    const auto texts_of = [&](const std::optional<FieldText>& field) { return field ? (*field)(batch) : nullptr; };
    const ColumnPtr bodies = model_.shape == Message::Shape::bytes ? batch.columns[body_.column()] : body_(batch);
    const ColumnPtr ids = texts_of(id_);
    const ColumnPtr correlations = texts_of(correlation_);
    std::vector<ColumnPtr> properties(property_fields_.size());
    std::ranges::transform(property_fields_, properties.begin(), texts_of);

    Message message = model_;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      message.body = text_in(bodies, row);
      message.id = ids ? text_in(ids, row) : "";
      if (message.id.empty() && !omits_id_) message.id = id_prefix_ + std::to_string(++numbered_);
      if (correlations) message.correlation_id = text_in(correlations, row);
      if (!omits_time_) message.time = milliseconds_now();
      for (std::size_t at = 0; at < properties.size(); ++at) {
        if (properties[at]) message.properties[at].value = text_in(properties[at], row);
      }
      sender_->send(message);
    }
  }

  const Settings& settings_;
  StepContext& context_;
  Broker broker_;
  Destination destination_;
  FieldText body_;
  std::optional<FieldText> id_;
  std::optional<FieldText> correlation_;
  bool omits_id_;
  bool omits_time_;
  Sending sending_;
  Message model_;
  std::vector<std::optional<FieldText>> property_fields_;
  std::string id_prefix_;
  std::uint64_t numbered_ = 0;
  std::unique_ptr<MessageSender> sender_;
};

const StepRegistration<MessageOutput, Settings> registration({
    .id = "MessageOutput",
    .label = "Message output",
    .category = "Messaging",
    .summary = "Sends a field of each row to a queue or topic, and passes the row on when the broker has accepted it.",
    .effect = meta::Effect::output,
});
const StepRegistration<MessageOutput, JmsSettings> jms_producer({
    .id = "Jms2Producer",
    .label = "JMS producer",
    .category = "Messaging",
    .summary = "Kettle's step, run as Message output over AMQP 1.0.",
    .effect = meta::Effect::output,
});

}  // namespace
}  // namespace samovar::engine
