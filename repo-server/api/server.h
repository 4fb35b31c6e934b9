#pragma once

#include <memory>
#include <string>

#include "repo-server/api/router.h"

namespace samovar::api {

struct Endpoint {
  std::string address = "127.0.0.1:8383";
  std::string certificate_file;  ///< With it, the server speaks only TLS.
  std::string private_key_file;
};

/// The HTTP server, with a thread for each connection.
class Server {
 public:
  /// Takes the port. Throws UserError if it cannot, or if the certificate is unusable.
  explicit Server(const Endpoint& endpoint);
  ~Server();

  /// With the port that was chosen, if the address had port 0.
  std::string url() const;
  /// The same, for a client on this machine.
  std::string local_url() const;
  /// True if passwords would cross a network unencrypted.
  bool is_exposed() const;

  /// `services` must last until stop().
  void start(const Services& services);
  /// Takes no more connections, gives running requests some seconds to end, and then cuts them off.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace samovar::api
