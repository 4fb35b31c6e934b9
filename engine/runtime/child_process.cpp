#include "engine/runtime/child_process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/files/descriptor.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds time_to_tidy_up(2);

struct OutputPipe {
  OutputPipe() {
    std::array ends{-1, -1};
    pipe2(ends.data(), O_CLOEXEC);
    reading = Descriptor(ends[0], "a program's output", "read");
    writing = Descriptor(ends[1], "a program's output", "read");
  }

  Descriptor reading;
  Descriptor writing;
};

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_for(const ChildCommand& command) {
  std::vector<std::string> lines;
  for (char** line = environ; *line != nullptr; ++line) {
    const std::string_view text = *line;
    if (!command.environment.contains(text.substr(0, text.find('=')))) lines.emplace_back(text);
  }
  for (const auto& [name, value] : command.environment) {
    std::string line = fmt::format("{}={}", name, value);
    if (line.find('=') == name.size() && line.find('\0') == std::string::npos) lines.push_back(std::move(line));
  }
  return lines;
}

pid_t spawn(const ChildCommand& command, std::vector<std::string> environment, const Descriptor& input,
            const Descriptor& output, const Descriptor& error) {
  std::vector<std::string> words = command.words;
  if (words.empty()) throw CannotRun("no program is named");
  for (const std::string& word : words) {
    if (word.find('\0') != std::string::npos) throw CannotRun("the argument {:?} holds a NUL", word);
  }
  if (std::error_code ignored; !command.folder.empty() && !std::filesystem::is_directory(command.folder, ignored)) {
    throw CannotRun("cannot run {} in {}: there is no such folder", words.front(), command.folder);
  }

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, error.number(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t id = 0;
  const auto attempt = [&] {
    return posix_spawnp(&id, words.front().c_str(), &actions, &attributes, pointers_to(words).data(),
                        pointers_to(environment).data());
  };
  int failure = attempt();
  if (failure == ENOEXEC) {
    // A script without `#!` is the shell's to run.
    words.insert(words.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@")"});
    failure = attempt();
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw CannotRun("cannot run {}: {}", command.words.front(), std::generic_category().message(failure));
  }
  return id;
}

/// A program and all that it starts. It is reaped last of all, so that its id cannot come to mean another process.
class Child {
 public:
  explicit Child(pid_t id) : id_(id) {}
  ~Child() {
    if (!may_live_on_) signal(SIGKILL);
    if (waiter_.joinable()) waiter_.join();
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  void when_ended(std::function<void()> action) {
    waiter_ = std::thread([this, action = std::move(action)] {
      siginfo_t end{};
      TEMP_FAILURE_RETRY(waitid(P_PID, id_, &end, WEXITED | WNOWAIT));
      status_ = end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
      action();
    });
  }

  bool has_ended() const { return status_ >= 0; }

  /// The exit status. What the program has left running in the background goes on.
  int release() {
    may_live_on_ = true;
    return status_;
  }

  void signal(int number) const {
    kill(-id_, number);
    // Some programs, such as `timeout`, make a group of their own within the session.
    std::error_code error;
    for (std::filesystem::directory_iterator at("/proc", error), end; at != end; at.increment(error)) {
      const auto other = meta::parse_integer<pid_t>(at->path().filename().native());
      if (other && getsid(*other) == id_ && getpgid(*other) != id_) kill(*other, number);
    }
  }

 private:
  pid_t id_;
  std::atomic<int> status_ = -1;
  bool may_live_on_ = false;
  std::thread waiter_;
};

}  // namespace

std::optional<int> run_child(const ChildCommand& command, const std::stop_token& stop,
                             const std::function<void(ChildStream, std::string_view)>& on_output) {
  if (stop.stop_requested()) return std::nullopt;
  std::array<OutputPipe, 2> pipes;
  const Descriptor news(eventfd(0, EFD_CLOEXEC), "a program", "watch");
  const auto wake = [&news] { eventfd_write(news.number(), 1); };
  const Descriptor input(open(command.input_file.c_str(), O_RDONLY | O_CLOEXEC), command.input_file, "read");
  Child child(spawn(command, environment_for(command), input, pipes[0].writing, pipes[1].writing));
  for (OutputPipe& pipe : pipes) pipe.writing.close();
  child.when_ended(wake);
  const std::stop_callback on_stop(stop, wake);

  std::array watched{pollfd{pipes[0].reading.number(), POLLIN, 0}, pollfd{pipes[1].reading.number(), POLLIN, 0},
                     pollfd{news.number(), POLLIN, 0}};
  std::optional<Clock::time_point> deadline;
  std::string buffer(std::size_t{1} << 16, '\0');
  while (!child.has_ended() || watched[0].fd >= 0 || watched[1].fd >= 0) {
    if (stop.stop_requested() && !deadline) {
      child.signal(SIGTERM);
      deadline = Clock::now() + time_to_tidy_up;
    }
    const int wait = deadline ? static_cast<int>((*deadline - Clock::now()) / std::chrono::milliseconds(1)) : -1;
    if (deadline && wait <= 0) break;
    if (poll(watched.data(), watched.size(), wait) < 0) continue;
    if (eventfd_t count = 0; watched[2].revents != 0) eventfd_read(news.number(), &count);
    for (std::size_t stream = 0; stream < pipes.size(); ++stream) {
      if (watched[stream].revents == 0) continue;
      if (const std::size_t size = pipes[stream].reading.read(buffer.data(), buffer.size()); size > 0) {
        on_output(static_cast<ChildStream>(stream), {buffer.data(), size});
      } else {
        watched[stream].fd = -1;
      }
    }
  }
  return deadline ? std::nullopt : std::optional(child.release());
}

int start_detached(std::vector<std::string> words, std::vector<std::string> environment, const Descriptor& input,
                   const Descriptor& errors) {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC), "/dev/null", "write");
  return spawn({std::move(words)}, std::move(environment), input, nowhere, errors);
}

std::string output_as_text(std::string_view bytes) {
  std::string text;
  while (const std::optional<std::size_t> bad = meta::find_invalid_utf8(bytes)) {
    text.append(bytes.substr(0, *bad)).append("\uFFFD");
    bytes.remove_prefix(*bad + 1);
  }
  return text.append(bytes);
}

}  // namespace samovar::engine
