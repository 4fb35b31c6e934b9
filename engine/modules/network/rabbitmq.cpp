#include "engine/modules/network/rabbitmq.h"

#include <random>

#include "engine/modules/network/broker_socket.h"
#include "engine/runtime/child_process.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using namespace std::string_literals;

/// A class and one of its methods. The answer to each of these is the next number.
enum Method : std::uint32_t {
  connection_start_ok = 10 << 16 | 11,
  connection_tune_ok = 10 << 16 | 31,
  connection_open = 10 << 16 | 40,
  connection_close = 10 << 16 | 50,
  channel_open = 20 << 16 | 10,
  channel_close = 20 << 16 | 40,
  queue_declare = 50 << 16 | 10,
  queue_bind = 50 << 16 | 20,
};

std::string big_endian(std::size_t number, std::size_t bytes) {
  std::string text(bytes, '\0');
  for (; bytes > 0; number >>= 8) text[--bytes] = static_cast<char>(number);
  return text;
}

std::string short_text(const std::string& text) {
  if (text.size() > 255) throw UserError("RabbitMQ takes no name of over 255 bytes, such as '{:.40}…'", text);
  return big_endian(text.size(), 1) + text;
}

/// Also for a table, of which `text` is then the entries.
std::string long_text(const std::string& text) { return big_endian(text.size(), 4) + text; }

/// The few calls of AMQP 0-9-1 that set up queues.
class Declarer {
 public:
  Declarer(const Broker& broker, const NetworkOptions& options) : socket_(broker, options) {
    socket_.queue("AMQP\0\0\x09\x01"s);
    answer();
    const std::string login = '\0' + broker.login.user + '\0' + broker.login.password;
    const std::string limits =
        call(connection_start_ok, long_text("") + short_text("PLAIN") + long_text(login) + short_text("en_US"));
    // The broker's own numbers of channels and of bytes in a frame, and no heartbeat.
    send(connection_tune_ok, limits.substr(0, 6) + big_endian(0, 2));
    call(connection_open, short_text(broker.virtual_host.empty() ? "/" : broker.virtual_host) + big_endian(0, 2));
    open_channel();
  }

  /// One that exists is left as it is, whatever its kind.
  void provide_queue(const std::string& name) {
    constexpr std::size_t not_found = 404;
    send(queue_declare, queue_named(name) + big_endian(passive, 1) + long_text(""));
    if (const Reply reply = next_reply(); reply.code() != not_found) return require_consent(reply);
    send(channel_close + 1, "");
    open_channel();
    call(queue_declare, queue_named(name) + big_endian(durable, 1) + long_text(""));
  }

  /// It goes with its reader or, if none ever comes, after a minute.
  std::string make_passing_queue() {
    std::random_device random;
    std::string name = fmt::format("samovar.{:08x}{:08x}{:08x}", random(), random(), random());
    const std::string expiry = short_text("x-expires") + 'I' + big_endian(60'000, 4);
    call(queue_declare, queue_named(name) + big_endian(durable | auto_delete, 1) + long_text(expiry));
    return name;
  }

  void bind(const std::string& queue, const Destination& topic) {
    call(queue_bind, queue_named(queue) + short_text(topic.exchange) + short_text(topic.name) + '\0' + long_text(""));
  }

  void leave() {
    channel_ = 0;
    call(connection_close, big_endian(200, 2) + short_text("") + big_endian(0, 4));
  }

 private:
  static constexpr std::size_t passive = 1;
  static constexpr std::size_t durable = 2;
  static constexpr std::size_t auto_delete = 8;

  struct Reply {
    /// Of a refusal; otherwise 0.
    std::size_t code() const {
      return method == channel_close || method == connection_close ? number_in(arguments.substr(0, 2)) : 0;
    }

    std::uint32_t method = 0;
    std::string arguments;
  };

  static std::string queue_named(const std::string& name) { return big_endian(0, 2) + short_text(name); }

  void open_channel() {
    ++channel_;
    call(channel_open, short_text(""));
  }

  void send(std::uint32_t method, const std::string& arguments) {
    socket_.queue('\1' + big_endian(channel_, 2) + long_text(big_endian(method, 4) + arguments) + '\xCE');
  }

  std::string call(Method method, const std::string& arguments) {
    send(method, arguments);
    return answer();
  }

  std::string answer() {
    Reply reply = next_reply();
    require_consent(reply);
    return std::move(reply.arguments);
  }

  void require_consent(const Reply& reply) const {
    if (reply.code() == 0) return;
    const std::string& said = reply.arguments;
    const std::string reason = said.size() > 3 ? said.substr(3, number_in(said.substr(2, 1))) : "";
    throw UserError("the broker {} refuses: {}", socket_.peer(), output_as_text(reason));
  }

  Reply next_reply() {
    constexpr std::size_t largest_frame = 1 << 20;
    const std::size_t size = number_in(read(7).substr(3));
    if (size < 4 || size > largest_frame) throw UserError("the broker {} does not speak AMQP 0-9-1", socket_.peer());
    const std::string frame = read(size + 1);
    return {number_in(frame.substr(0, 4)), frame.substr(4, size - 4)};
  }

  std::string read(std::size_t size) {
    std::string bytes(size, '\0');
    const auto start = BrokerSocket::Clock::now();
    for (std::span<char> room(bytes); !room.empty();) {
      socket_.require_patience(start);
      const std::optional<std::size_t> count = socket_.exchange(room, std::chrono::milliseconds(100));
      if (!count) throw UserError("the connection to the broker {} was lost", socket_.peer());
      room = room.subspan(*count);
    }
    return bytes;
  }

  BrokerSocket socket_;
  std::size_t channel_ = 0;
};

std::string escaped(const std::string& name, int major_version) {
  if (major_version >= 4) return meta::percent_encoded(name);
  // It would take the name for another, and drop the messages.
  if (!meta::is_ascii(name) || name.find("%2F") != std::string::npos) {
    throw UserError("RabbitMQ 3 cannot reach '{}' over AMQP 1.0: the name must be ASCII, without %2F", name);
  }
  std::string text;
  for (const char letter : name) text += letter == '/' ? "%2F" : std::string(1, letter);
  return text;
}

std::string address_of_queue(const std::string& name, int major_version) {
  return (major_version >= 4 ? "/queues/" : "/amq/queue/") + escaped(name, major_version);
}

}  // namespace

std::string RabbitMq::prepare_target(const Destination& destination) const {
  if (!destination.is_topic) return prepare_source(destination, "");
  return fmt::format("/{}/{}/{}", major_version >= 4 ? "exchanges" : "exchange",
                     escaped(destination.exchange, major_version), escaped(destination.name, major_version));
}

std::string RabbitMq::prepare_source(const Destination& destination, const std::string& subscription) const {
  std::string queue = destination.name;
  if (destination.is_topic) {
    queue = broker.client_id.empty() || subscription.empty() ? subscription : broker.client_id + "." + subscription;
  }
  // A name that will not do is refused before anything is made.
  escaped(queue, major_version);
  Declarer declarer(broker, options);
  if (queue.empty()) {
    queue = declarer.make_passing_queue();
  } else {
    declarer.provide_queue(queue);
  }
  if (destination.is_topic) declarer.bind(queue, destination);
  declarer.leave();
  return address_of_queue(queue, major_version);
}

}  // namespace samovar::engine
