#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "engine/steps/spreadsheets/bad_file.h"

/// Numbers as xls and dBase files hold them. Whatever lies past the end of the bytes is a BadFile.
namespace samovar::engine::sheets {

static_assert(std::endian::native == std::endian::little);

using Byte = std::uint8_t;
using Word = std::uint16_t;
using Long = std::uint32_t;

template <typename Number>
Number load(std::string_view bytes, std::size_t at) {
  require_intact(at + sizeof(Number) <= bytes.size());
  Number number{};
  std::memcpy(&number, bytes.data() + at, sizeof(Number));
  return number;
}

/// The values one after another, each as a `Number`.
template <typename Number, typename... Values>
std::string pack(Values... values) {
  std::string bytes;
  for (const Number number : {static_cast<Number>(values)...}) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(Number));
  }
  return bytes;
}

template <typename Number, typename... Values>
void patch(std::string& bytes, std::size_t at, Values... values) {
  const std::string packed = pack<Number>(values...);
  require_intact(at + packed.size() <= bytes.size());
  bytes.replace(at, packed.size(), packed);
}

}  // namespace samovar::engine::sheets
