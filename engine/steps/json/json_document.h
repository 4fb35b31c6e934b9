#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace samovar::engine::json {

constexpr std::size_t max_depth = 1000;
constexpr std::size_t max_values = 50'000'000;

enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

/// A value inside a Document, where all that it holds comes right after it.
struct Value {
  class Children {
   public:
    Children(const Value* first, const Value* last) : at_(first), end_(last) {}

    Children begin() const { return *this; }
    Children end() const { return {end_, end_}; }
    const Value& operator*() const { return *at_; }
    void operator++() { at_ += at_->extent; }
    bool operator==(const Children&) const = default;

   private:
    const Value* at_;
    const Value* end_;
  };

  Children children() const { return {this + 1, this + extent}; }
  std::size_t count() const;
  /// Itself and all below it, in the document's order.
  std::span<const Value> subtree() const { return {this, extent}; }
  /// The last with this key, or null.
  const Value* member(std::string_view name) const;

  std::string_view key;   ///< If it is a member of an object.
  std::string_view text;  ///< A string without its escapes; a number or a word as it was written.
  std::uint32_t extent = 1;
  Kind kind = Kind::null;
};

/// Parsed JSON, in which numbers keep their digits. As in Kettle, strings may have single quotes and raw line breaks,
/// and a last comma is passed over. Immutable.
class Document {
 public:
  /// `text` must be UTF-8. Throws UserError, with `name` and the line, if it is malformed or past a limit.
  Document(std::string text, std::string_view name);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const Value& root() const { return values_.front(); }

 private:
  std::string text_;
  std::vector<Value> values_;
};

}  // namespace samovar::engine::json
