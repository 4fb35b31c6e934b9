#include "engine/files/descriptor.h"

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include "meta/error.h"

namespace samovar::engine {

Descriptor::Descriptor(int number, std::string name, std::string_view verb) : number_(number), name_(std::move(name)) {
  if (number < 0) fail(verb);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(name_, other.name_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::size_t Descriptor::read(char* buffer, std::size_t size) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, buffer, size));
  if (count < 0) fail("read");
  return count;
}

std::size_t Descriptor::read_at(std::size_t offset, char* buffer, std::size_t size) const {
  std::size_t done = 0;
  for (ssize_t count = 1; done < size && count > 0; done += count) {
    count = TEMP_FAILURE_RETRY(pread(number_, buffer + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) fail("read");
  }
  return done;
}

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (count < 0) fail("write");
    bytes.remove_prefix(count);
  }
}

void Descriptor::close() {
  if (::close(std::exchange(number_, -1)) != 0) fail("write");
}

void Descriptor::fail(std::string_view verb) const {
  throw UserError("cannot {} {}: {}", verb, name_, std::generic_category().message(errno));
}

}  // namespace samovar::engine
