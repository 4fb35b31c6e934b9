#pragma once

#include <mutex>
#include <set>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace samovar::api {

/// The sockets of a server's connections, so that it can hang up on them. Poco's own way would use each one's TLS state
/// from a second thread. Thread-safe.
class OpenSockets {
 public:
  /// Holds a copy of the descriptor, since the connection closes its own when it likes.
  class Member {
   public:
    Member(OpenSockets& all, int socket) : all_(all), copy_(fcntl(socket, F_DUPFD_CLOEXEC, 0)) {
      const std::lock_guard lock(all_.mutex_);
      all_.copies_.insert(copy_);
      if (all_.has_hung_up_) shutdown(copy_, SHUT_RDWR);
    }
    ~Member() {
      const std::lock_guard lock(all_.mutex_);
      all_.copies_.erase(copy_);
      close(copy_);
    }
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;

   private:
    OpenSockets& all_;
    int copy_;
  };

  /// On those that come later, too.
  void hang_up() {
    const std::lock_guard lock(mutex_);
    has_hung_up_ = true;
    for (const int socket : copies_) shutdown(socket, SHUT_RDWR);
  }

 private:
  std::mutex mutex_;
  std::set<int> copies_;
  bool has_hung_up_ = false;
};

}  // namespace samovar::api
