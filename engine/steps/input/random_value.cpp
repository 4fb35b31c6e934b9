#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <system_error>

#include <sys/random.h>

#include "engine/steps/input/field_source.h"
#include "engine/text/hex.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

std::uint64_t bits_of(Text bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  return bits;
}

void push_fraction(Text bytes, Column& column) { column.push(static_cast<double>(bits_of(bytes) >> 11) * 0x1p-53); }

void push_integer(Text bytes, Column& column) { column.push(static_cast<std::int64_t>(bits_of(bytes)) >> 32); }

void push_word(Text bytes, Column& column) {
  std::array<char, 13> digits{};
  column.push(column.keep({digits.data(), std::to_chars(digits.begin(), digits.end(), bits_of(bytes) >> 1, 32).ptr}));
}

void push_hex(Text bytes, Column& column) { column.push(column.keep(in_hex(bytes))); }

void push_uuid(Text bytes, Column& column) {
  std::string text = in_hex(bytes);
  text[12] = '4';
  text[16] = Text("89ab")[bytes[8] >> 4 & 3];
  for (const std::size_t at : {20U, 16U, 12U, 8U}) text.insert(at, 1, '-');
  column.push(column.keep(text));
}

struct Kind {
  Type type = Type::none;
  int length = -1;
  int precision = -1;
  std::size_t random_bytes = 0;
  void (*push)(Text bytes, Column& column) = nullptr;

  bool operator==(const Kind&) const = default;
};

// The HMAC of a random key is as good as so many random bytes.
constexpr auto kinds = std::to_array<meta::Choice<Kind>>({
    {"random number", {Type::number, 10, 5, 8, push_fraction}},
    {"random integer", {Type::integer, 10, 0, 8, push_integer}},
    {"random string", {Type::string, 13, -1, 8, push_word}},
    {"random uuid4", {Type::string, 36, -1, 16, push_uuid}},
    {"random uuid", {Type::string, 36, -1, 16, push_uuid}},
    {"random machmacmd5", {Type::string, 100, -1, 16, push_hex}},
    {"random machmacsha1", {Type::string, 100, -1, 20, push_hex}},
});

struct Item {
  std::string name;
  Kind kind;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Name", meta::Role::new_field});
    form.choice(kind, {"type", "Kind: a number from 0 to 1, an integer of 32 bits, or a text"}, kinds);
  }
};

struct Settings {
  std::vector<Item> items;

  void declare(meta::Form& form) { form.list(items, {"fields/field", "Fields", meta::Code{"field_"}}); }
};

/// From the kernel, since users make keys of them.
std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t more = getrandom(bytes.data() + filled, count - filled, 0);
    if (more < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "getrandom");
    if (more > 0) filled += more;
  }
  return bytes;
}

class RandomValue {
 public:
  RandomValue(const Settings& settings, StepContext& context) : items_(settings.items) {
    for (const auto& [name, kind] : items_) {
      if (kind.push == nullptr) throw UserError("the field '{}' has no kind of random value", name);
      context.output().add(context.value_options().new_field(name, kind.type, kind.length, kind.precision));
    }
  }

  void add_to(Batch& batch) const {
    for (const Item& item : items_) {
      const std::size_t each = item.kind.random_bytes;
      const std::string bytes = random_bytes(each * batch.rows);
      Column column(item.kind.type);
      for (std::size_t row = 0; row < batch.rows; ++row) item.kind.push(Text(bytes).substr(row * each, each), column);
      batch.add(std::move(column));
    }
  }

 private:
  const std::vector<Item>& items_;
};

const FieldSourceRegistration<RandomValue, Settings> registration({
    .id = "RandomValue",
    .label = "Generate random value",
    .category = "Input",
    .summary = "Adds random values to each row or, with no input, makes one row of them.",
});

}  // namespace
}  // namespace samovar::engine
