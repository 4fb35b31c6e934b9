#include "cli/kettle/stop_signals.h"

#include <atomic>
#include <csignal>

#include <semaphore.h>

namespace samovar::cli {
namespace {

// A handler may do little more than post to a semaphore. Blocking the signals instead would be inherited by every
// program that a job starts.
sem_t arrival;
std::atomic<int> arrived = 0;

void handle_with(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

}  // namespace

StopSignals::StopSignals(const engine::Log& log) {
  sem_init(&arrival, 0, 0);
  watcher_ = std::jthread([this, log] {
    while (sem_wait(&arrival) != 0) continue;
    if (arrived == 0) return;
    stop_.request_stop();
    log.error("Stopping on {}. Send it again to end at once.", arrived == SIGINT ? "SIGINT" : "SIGTERM");
  });
  handle_with([](int signal) {
    arrived = signal;
    sem_post(&arrival);
  });
}

StopSignals::~StopSignals() {
  handle_with(SIG_DFL);
  sem_post(&arrival);
}

int StopSignals::received() { return arrived; }

}  // namespace samovar::cli
