#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/value/column.h"

namespace samovar::engine {

/// What became of one value in a conversion. All but `done` leave a null.
enum class Outcome : std::uint8_t { done, empty, wrong_format, out_of_range, no_such_date, bad_encoding, impossible };

struct Failure {
  std::size_t row = 0;
  Outcome outcome = Outcome::wrong_format;
};
using Failures = std::vector<Failure>;

/// Fills `target`, which has as many rows as `source`, by calling `Outcome convert(const From&, To&)` for each value
/// that is not null.
template <typename From, typename To, typename Convert>
void map_values(const Column& source, Column& target, Failures& failures, const Convert& convert) {
  const std::span from = source.values<From>();
  const std::span to = target.values<To>();
  const std::span nulls = target.nulls();
  // Not ranges::copy, which g++ 12 makes a loop over the bytes.
  std::copy_n(source.nulls().data(), nulls.size(), nulls.data());
  for (std::size_t row = 0; row < from.size(); ++row) {
    if (nulls[row] != 0) continue;
    const Outcome outcome = convert(from[row], to[row]);
    if (outcome == Outcome::done) [[likely]] {
      continue;
    }
    to[row] = To{};
    nulls[row] = 1;
    if (outcome != Outcome::empty) failures.push_back({row, outcome});
  }
}

template <typename From, typename To, typename Convert>
Column map_values(const Column& source, Type type, Failures& failures, const Convert& convert) {
  Column target(type, source.size());
  map_values<From, To>(source, target, failures, convert);
  return target;
}

/// A column of text from `std::string_view write(const From&, Column& text)`, which takes its room from `text`.
template <typename From, typename Write>
Column map_to_text(const Column& source, const Write& write) {
  Column text(Type::string, source.size());
  Failures none;
  map_values<From, std::string_view>(source, text, none, [&](const From& value, std::string_view& written) {
    written = write(value, text);
    return Outcome::done;
  });
  return text;
}

}  // namespace samovar::engine
