#include "repo-server/api/server.h"

#include <condition_variable>
#include <mutex>

#include <Poco/Net/HTTPRequestHandler.h>
#include <Poco/Net/HTTPRequestHandlerFactory.h>
#include <Poco/Net/HTTPServerConnection.h>
#include <Poco/Net/HTTPServerResponse.h>
#include <Poco/Net/SecureServerSocket.h>
#include <Poco/Net/TCPServer.h>
#include <Poco/ThreadPool.h>

#include "meta/error.h"
#include "repo-server/api/open_sockets.h"
#include "repo-server/carte/carte.h"

namespace samovar::api {
namespace {

namespace net = Poco::Net;

/// An idle connection holds its thread, hence many threads and little patience.
constexpr int max_connections = 1000;
constexpr int idle_seconds = 3;
constexpr int stalled_seconds = 30;
constexpr std::chrono::seconds grace{20};

/// Counts the requests that are running.
class Activity {
 public:
  void add(int change) {
    const std::lock_guard lock(mutex_);
    running_ += change;
    if (running_ == 0) idle_.notify_all();
  }

  void wait_until_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait_for(lock, grace, [&] { return running_ == 0; });
  }

  std::atomic<bool> stopping = false;

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  int running_ = 0;
};

class Handler : public net::HTTPRequestHandler {
 public:
  Handler(const Services& services, carte::Carte& carte, Activity& activity)
      : services_(services), carte_(carte), activity_(activity) {
    activity_.add(1);
  }
  ~Handler() override { activity_.add(-1); }

  void handleRequest(net::HTTPServerRequest& request, net::HTTPServerResponse& response) override {
    if (activity_.stopping) response.setKeepAlive(false);
    try {
      Exchange exchange(request, response);
      const auto start = std::chrono::steady_clock::now();
      exchange.path().starts_with(carte::prefix) ? carte_.answer(exchange) : dispatch(services_, exchange);
      services_.requests.add(response.getStatus(), std::chrono::steady_clock::now() - start);
    } catch (const std::exception&) {
      // The client has gone, or its headers make no sense.
      response.setKeepAlive(false);
      if (response.sent()) return;
      response.setStatusAndReason(net::HTTPResponse::HTTP_BAD_REQUEST);
      response.send();
    }
  }

 private:
  const Services& services_;
  carte::Carte& carte_;
  Activity& activity_;
};

class HandlerFactory : public net::HTTPRequestHandlerFactory {
 public:
  HandlerFactory(const Services& services, Activity& activity)
      : services_(services), carte_(services, activity.stopping), activity_(activity) {}

  net::HTTPRequestHandler* createRequestHandler(const net::HTTPServerRequest&) override {
    return new Handler(services_, carte_, activity_);
  }

 private:
  const Services& services_;
  carte::Carte carte_;
  Activity& activity_;
};

class ConnectionFactory : public net::TCPServerConnectionFactory {
 public:
  ConnectionFactory(net::HTTPServerParams::Ptr settings, net::HTTPRequestHandlerFactory::Ptr handlers,
                    OpenSockets& sockets)
      : settings_(std::move(settings)), handlers_(std::move(handlers)), sockets_(sockets) {}

  net::TCPServerConnection* createConnection(const net::StreamSocket& socket) override {
    return new Connection(socket, *this);
  }

 private:
  class Connection : public net::HTTPServerConnection {
   public:
    Connection(const net::StreamSocket& socket, const ConnectionFactory& factory)
        : HTTPServerConnection(socket, factory.settings_, factory.handlers_),
          member_(factory.sockets_, socket.impl()->sockfd()) {}

   private:
    OpenSockets::Member member_;
  };

  net::HTTPServerParams::Ptr settings_;
  net::HTTPRequestHandlerFactory::Ptr handlers_;
  OpenSockets& sockets_;
};

net::ServerSocket make_socket(const Endpoint& endpoint) {
  if (endpoint.certificate_file.empty()) return {};
  net::Context::Params tls;
  tls.certificateFile = endpoint.certificate_file;
  tls.privateKeyFile = endpoint.private_key_file;
  tls.verificationMode = net::Context::VERIFY_NONE;
  tls.cipherList = "ECDHE+AESGCM:ECDHE+CHACHA20";
  net::Context::Ptr context = new net::Context(net::Context::TLS_SERVER_USE, tls);
  context->requireMinimumProtocol(net::Context::PROTO_TLSV1_2);
  return net::SecureServerSocket(context);
}

}  // namespace

struct Server::State {
  net::ServerSocket socket;
  Activity activity;
  OpenSockets connections;
  Poco::ThreadPool threads{2, max_connections};
  std::unique_ptr<net::TCPServer> http;
};

Server::Server(const Endpoint& endpoint) : state_(std::make_unique<State>()) {
  try {
    state_->socket = make_socket(endpoint);
    // Poco's default would also share the port with a server that is running already.
    state_->socket.bind(net::SocketAddress(endpoint.address), true, false);
    state_->socket.listen(max_connections);
  } catch (const Poco::Exception& failure) {
    throw UserError("cannot listen on {}: {}", endpoint.address, failure.displayText());
  }
}

Server::~Server() = default;

std::string Server::url() const {
  return (state_->socket.secure() ? "https://" : "http://") + state_->socket.address().toString();
}

std::string Server::local_url() const {
  const net::SocketAddress address = state_->socket.address();
  if (!address.host().isWildcard()) return url();
  return fmt::format("http://{}:{}", address.family() == net::SocketAddress::IPv6 ? "[::1]" : "127.0.0.1",
                     address.port());
}

bool Server::is_exposed() const { return !state_->socket.secure() && !state_->socket.address().host().isLoopback(); }

void Server::start(const Services& services) {
  net::HTTPServerParams::Ptr settings = new net::HTTPServerParams;
  settings->setMaxThreads(max_connections);
  settings->setMaxQueued(max_connections);
  settings->setKeepAliveTimeout({idle_seconds, 0});
  settings->setTimeout({stalled_seconds, 0});
  state_->http = std::make_unique<net::TCPServer>(
      new ConnectionFactory(settings, new HandlerFactory(services, state_->activity), state_->connections),
      state_->threads, state_->socket, settings);
  state_->http->start();
}

void Server::stop() {
  state_->activity.stopping = true;
  state_->http->stop();
  state_->socket.close();
  state_->activity.wait_until_idle();
  state_->connections.hang_up();
  state_->threads.joinAll();
}

}  // namespace samovar::api
