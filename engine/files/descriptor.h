#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace samovar::engine {

/// An open file of the operating system, closed on destruction. Failures are UserErrors that give its name.
class Descriptor {
 public:
  Descriptor() = default;
  /// `number` is what `open` returned: if it is negative, this throws "cannot VERB NAME: cause".
  Descriptor(int number, std::string name, std::string_view verb);
  Descriptor(Descriptor&& other) noexcept { *this = std::move(other); }
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

  /// Zero only at the end of the file.
  std::size_t read(char* buffer, std::size_t size) const;
  /// Less than `size` only at the end of the file.
  std::size_t read_at(std::size_t offset, char* buffer, std::size_t size) const;
  void write(std::string_view bytes) const;
  /// Some file systems tell of a failed write only here.
  void close();

  /// Throws "cannot VERB NAME: cause", with the cause taken from errno.
  [[noreturn]] void fail(std::string_view verb) const;

 private:
  int number_ = -1;
  std::string name_;
};

}  // namespace samovar::engine
