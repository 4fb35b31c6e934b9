#pragma once

#include <mutex>
#include <thread>

#include <proton/codec.h>
#include <proton/condition.h>
#include <proton/connection_driver.h>

#include "engine/modules/network/broker_socket.h"

namespace samovar::engine {

/// Proton's engine on a socket, with one session and one link. Whoever uses it moves its bytes, and meanwhile holds its
/// lock. In between, a thread of its own answers heartbeats.
class AmqpConnection {
 public:
  /// Returns once the broker has taken the login. `container` is how the broker knows this client.
  AmqpConnection(const Broker& broker, const std::string& container, const NetworkOptions& options);

  /// Throws if the connection has failed.
  std::unique_lock<std::mutex> lock();

  const std::string& peer() const { return socket_.peer(); }
  /// 0 for another broker.
  int rabbitmq_version() const;

  /// A link that is yet to be attached.
  pn_link_t* add_link(bool sends, const std::string& name);
  void attach(pn_link_t* link);
  /// Returns once the broker has answered, and so has dealt with all that came before.
  void detach(pn_link_t* link, bool for_good);

  /// Moves bytes, and waits up to `patience` if there are none to move. Returns whether any came. Throws on a failure.
  bool pump(std::chrono::milliseconds patience);
  /// Throws also on a stop, and after the limit.
  void pump_until(const std::function<bool()>& is_done, BrokerSocket::Limit limit = &NetworkOptions::silence_limit);
  /// Until nothing waits to be sent.
  void flush();

  /// What Proton has to say about deliveries is held back until this is called. Thus Proton can forget a message, which
  /// it does only on settling it, long before the broker may.
  void release_dispositions();

 private:
  struct Driver : pn_connection_driver_t {
    Driver();
    ~Driver();
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;
  };

  void handle_events();
  void collect_frames();
  void note_failure(std::string_view what, pn_condition_t* condition);
  void keep_alive(const std::stop_token& stop);

  BrokerSocket socket_;
  Driver driver_;
  pn_session_t* session_ = nullptr;
  std::string unframed_;
  std::string dispositions_;
  std::string failure_;
  bool is_detaching_ = false;
  bool is_detached_ = false;
  std::mutex mutex_;
  std::jthread keeper_;  ///< Last, since it uses the rest until it is gone.
};

/// The broker's own words, or nothing if it gave none.
std::string reason_in(pn_condition_t* condition);
/// Calls `visit` with each key of a map, while `map` is at its value.
void each_entry(pn_data_t* map, const std::function<void(std::string_view)>& visit);

inline std::string_view view_of(pn_bytes_t bytes) { return {bytes.start, bytes.size}; }
inline pn_bytes_t bytes_of(std::string_view text) { return {text.size(), text.data()}; }

}  // namespace samovar::engine
