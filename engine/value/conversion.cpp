#include "engine/value/conversion.h"

#include "engine/value/casts.h"
#include "engine/value/characters.h"
#include "engine/value/masks/date_reader.h"
#include "engine/value/masks/date_writer.h"
#include "engine/value/masks/number_reader.h"
#include "engine/value/masks/number_writer.h"
#include "meta/error.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using Kernel = std::function<Column(const Column&, Failures&)>;

bool is_true(Text text) {
  return text == "1" || meta::equal_ignoring_ascii_case(text, "Y") || meta::equal_ignoring_ascii_case(text, "true") ||
         meta::equal_ignoring_ascii_case(text, "yes");
}

/// Without a mask, a number with a length is written as a sign column and that many digits.
std::string mask_for_writing(const Field& field, const ValueOptions& options) {
  // Databases report lengths in the millions for "no limit".
  constexpr int longest = 1000;
  if (!field.mask.empty()) return field.mask;
  if (!is_numeric(field.type) || field.length < 1 || field.length > longest) return options.default_mask(field.type);
  std::string digits(field.length, '0');
  if (field.type != Type::integer) {
    digits += field.precision < 0 ? ".00" : "0";
    if (field.precision >= 0) digits[field.length - std::min(field.precision, field.length)] = '.';
  }
  return fmt::format(" {0};-{0}", digits);
}

std::string mask_for_reading(const Field& field) {
  if (!field.mask.empty()) return field.mask;
  return is_numeric(field.type) ? "#,##0.###" : ValueOptions{}.default_mask(field.type);
}

/// Between the bytes of a Binary, in `encoding`, and a String.
Kernel recoding(Type to, const std::string& encoding) {
  const bool is_utf8 = meta::Recoder::is_utf8(encoding);
  const std::string from_encoding = to == Type::string ? encoding : "UTF-8";
  const std::string to_encoding = to == Type::string ? "UTF-8" : encoding;
  return [=](const Column& source, Failures& failures) {
    Column target(to, source.size());
    target.hold_buffers_of(source);
    map_values<Text, Text>(source, target, failures, [&](Text value, Text& result) {
      result = value;
      if (is_utf8) return to == Type::string && meta::find_invalid_utf8(value) ? Outcome::bad_encoding : Outcome::done;
      std::string recoded;
      const auto outcome = meta::Recoder(from_encoding, to_encoding).recode(value, recoded);
      result = target.keep(recoded);
      return outcome == meta::Recoder::Outcome::done ? Outcome::done : Outcome::bad_encoding;
    });
    return target;
  };
}

Kernel writing(const Field& field, const ValueOptions& options) {
  if (field.type == Type::binary) return recoding(Type::string, field.encoding);
  if (field.type == Type::boolean) {
    using Words = std::array<Text, 2>;
    return [words = field.length >= 3 ? Words{"false", "true"} : Words{"N", "Y"}](const Column& flags, Failures&) {
      return map_to_text<std::uint8_t>(flags, [&](std::uint8_t flag, Column&) { return words[flag]; });
    };
  }
  const std::string pattern = mask_for_writing(field, options);
  if (is_numeric(field.type)) {
    return [mask = NumberMask(pattern, field)](const Column& values, Failures&) { return write_numbers(values, mask); };
  }
  return [mask = DateMask(pattern, field)](const Column& dates, Failures&) { return write_dates(dates, mask); };
}

Kernel reading(const Field& field, const ValueOptions& options) {
  const std::string pattern = mask_for_reading(field);
  switch (field.type) {
    case Type::binary: return recoding(Type::binary, field.encoding);
    case Type::boolean:
      return [](const Column& text, Failures& failures) {
        return map_values<Text, std::uint8_t>(text, Type::boolean, failures, [](Text value, std::uint8_t& flag) {
          flag = static_cast<std::uint8_t>(is_true(value));
          return value.empty() ? Outcome::empty : Outcome::done;
        });
      };
    case Type::date:
      return [mask = DateMask(pattern, field)](const Column& text, Failures& failures) {
        return read_dates(text, mask, failures);
      };
    case Type::timestamp: {
      const std::array forms{DateMask("yyyy-MM-dd HH:mm:ss", field), DateMask("yyyy-MM-dd HH:mm:ss.SSS", field)};
      return [mask = DateMask(pattern, field), forms](const Column& text, Failures& failures) {
        return read_timestamps(text, mask, forms, failures);
      };
    }
    default:
      return [mask = NumberMask(pattern, field), type = field.type,
              lenient = field.lenient_numbers || options.lenient_numbers](const Column& text, Failures& failures) {
        return read_numbers(text, type, mask, lenient, failures);
      };
  }
}

bool has_empty_text(const Column& text) {
  const std::span values = text.values<Text>();
  const std::span nulls = text.nulls();
  std::size_t count = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    count += static_cast<std::size_t>(values[row].empty()) - nulls[row];
  return count != 0;
}

bool is_spelled_as_read(const Field& field) {
  return field.lazy && (field.type == Type::date || field.type == Type::timestamp || field.type == Type::boolean);
}

}  // namespace

ValueOptions ValueOptions::from_variables(const Lookup& lookup) {
  ValueOptions options;
  options.empty_string_differs_from_null = is_true(lookup("KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL").value_or(""));
  options.lenient_numbers = is_true(lookup("KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION").value_or(""));
  for (const auto& [type, name] : {std::pair{Type::integer, "INTEGER"},
                                   {Type::number, "NUMBER"},
                                   {Type::big_number, "BIGNUMBER"},
                                   {Type::date, "DATE"},
                                   {Type::timestamp, "TIMESTAMP"}}) {
    const auto mask = lookup(fmt::format("KETTLE_DEFAULT_{}_FORMAT", name));
    if (mask && !mask->empty()) options.default_masks[type] = *mask;
  }
  return options;
}

std::string ValueOptions::default_mask(Type type) const {
  if (const auto found = default_masks.find(type); found != default_masks.end()) return found->second;
  switch (type) {
    case Type::integer: return "####0";
    case Type::number: return "####0.0#########";
    case Type::big_number: return "######0.0###################";
    case Type::date: return "yyyy/MM/dd HH:mm:ss.SSS";
    case Type::timestamp: return "yyyy/MM/dd HH:mm:ss.SSSSSSSSS";
    default: return "";
  }
}

class Converter::Plan {
 public:
  /// Text that comes from or goes to a file, and not from or to a String field.
  enum class Direction { between_fields, from_text, to_text };

  Plan(const Field& from, const Field& to, const ValueOptions& options, Direction direction)
      : from_(from), to_(to), direction_(direction), keeps_empty_(options.empty_string_differs_from_null) {
    if (from.type == Type::string && to.type != Type::binary) {
      trim_ = from.trim == Trim::none || from.trim == to.trim ? to.trim
              : to.trim == Trim::none                         ? from.trim
                                                              : Trim::both;
    }
    if (from.type == to.type) return;
    if (from.type == Type::string && to.type != Type::none) {
      kernel_ = reading(to, options);
    } else if (to.type == Type::string && from.type != Type::none) {
      kernel_ = writing(from, options);
    } else {
      kernel_ = [type = to.type](const Column& values, Failures& failures) { return cast(values, type, failures); };
    }
  }

  ColumnPtr run(const ColumnPtr& column, std::vector<RowError>& errors) const {
    ColumnPtr source = needs_tidying(*column) ? tidied(*column) : column;
    if (!kernel_) return source;
    if (direction_ == Direction::to_text && is_spelled_as_read(from_) && !source->spellings().empty()) {
      return spelled(*source);
    }
    Failures failures;
    Column result = kernel_(*source, failures);
    for (const Failure& failure : failures) {
      errors.push_back({failure.row, to_.name.empty() ? from_.name : to_.name, explain(*source, failure)});
    }
    if (direction_ == Direction::from_text && is_spelled_as_read(to_) && trim_ == Trim::none) {
      result.set_spellings(*source);
    }
    return share(std::move(result));
  }

 private:
  bool needs_tidying(const Column& column) const {
    if (trim_ != Trim::none) return true;
    const bool stays_text = to_.type == Type::string || to_.type == Type::binary || to_.type == Type::none;
    return direction_ == Direction::from_text && stays_text && !keeps_empty_ && has_empty_text(column);
  }

  ColumnPtr tidied(const Column& text) const {
    Failures none;
    Column result = map_values<Text, Text>(text, Type::string, none, [&](Text value, Text& rest) {
      rest = trimmed(value, trim_);
      return rest.empty() && !keeps_empty_ ? Outcome::empty : Outcome::done;
    });
    result.hold_buffers_of(text);
    return share(std::move(result));
  }

  ColumnPtr spelled(const Column& column) const {
    const std::span spellings = column.spellings();
    const auto is_unspelled = [&](std::size_t row) { return spellings[row].empty() && !column.is_null(row); };
    std::size_t first_unspelled = 0;
    while (first_unspelled < column.size() && !is_unspelled(first_unspelled)) ++first_unspelled;
    Failures none;
    Column text = first_unspelled < column.size() ? kernel_(column, none) : Column(Type::string, column.size());
    std::copy_n(column.nulls().data(), column.size(), text.nulls().data());
    const std::span values = text.values<Text>();
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!spellings[row].empty() && !column.is_null(row)) values[row] = spellings[row];
    }
    text.hold_buffers_of(column);
    return share(std::move(text));
  }

  std::string explain(const Column& source, const Failure& failure) const {
    const std::string value = describe_value(source, failure.row);
    const Text type = name_of(to_.type);
    switch (failure.outcome) {
      case Outcome::wrong_format:
        return fmt::format("'{}' cannot be read as {} {} with the format '{}'{}", value,
                           to_.type == Type::integer ? "an" : "a", type, mask_for_reading(to_), symbols());
      case Outcome::out_of_range: return fmt::format("'{}' is out of range for the type {}", value, type);
      case Outcome::no_such_date:
        return fmt::format("'{}', read with the format '{}', is a date or time that does not exist", value,
                           mask_for_reading(to_));
      case Outcome::bad_encoding: {
        const std::string& encoding = (from_.type == Type::binary ? from_ : to_).encoding;
        return fmt::format("'{}' does not fit the encoding {}", value, encoding.empty() ? "UTF-8" : encoding);
      }
      default: return fmt::format("'{}' cannot be converted from {} to {}", value, name_of(from_.type), type);
    }
  }

  std::string symbols() const {
    if (!is_numeric(to_.type) || to_.decimal_symbol.empty()) return "";
    return fmt::format(" and the decimal symbol '{}'", to_.decimal_symbol);
  }

  Field from_;
  Field to_;
  Direction direction_;
  bool keeps_empty_;
  Trim trim_ = Trim::none;
  Kernel kernel_;  ///< None if the type stays.
};

Converter::Converter(const Field& from, const Field& to, const ValueOptions& options)
    : plan_(std::make_shared<const Plan>(from, to, options, Plan::Direction::between_fields)) {}

Converter Converter::to_text(const Field& field, const ValueOptions& options) {
  return Converter(
      std::make_shared<const Plan>(field, Field{field.name, Type::string}, options, Plan::Direction::to_text));
}

Converter Converter::from_text(const Field& field, const ValueOptions& options) {
  return Converter(
      std::make_shared<const Plan>(Field{field.name, Type::string}, field, options, Plan::Direction::from_text));
}

ColumnPtr Converter::operator()(const ColumnPtr& column, std::vector<RowError>& errors) const {
  return plan_->run(column, errors);
}

ColumnPtr Converter::operator()(const ColumnPtr& column) const {
  std::vector<RowError> errors;
  ColumnPtr result = plan_->run(column, errors);
  if (!errors.empty()) throw UserError("field '{}': {}", errors.front().field, errors.front().message);
  return result;
}

ColumnPtr parse_constant(std::string_view text, const Field& field, const ValueOptions& options) {
  Column column(Type::string);
  column.push(column.keep(text));
  return Converter::from_text(field, options)(share(std::move(column)));
}

std::string describe_value(const Column& column, std::size_t row) {
  constexpr std::size_t longest = 200;
  std::string text;
  if (column.is_null(row)) return "null";
  switch (column.type()) {
    case Type::integer: return std::to_string(column.values<std::int64_t>()[row]);
    case Type::number: return fmt::format("{}", column.values<double>()[row]);
    case Type::big_number: text = column.values<Decimal>()[row].to_string(); break;
    case Type::string: text = column.values<Text>()[row].substr(0, longest + 1); break;
    case Type::binary:
      for (const char byte : column.values<Text>()[row].substr(0, longest)) {
        text += fmt::format("{:02X}", static_cast<unsigned char>(byte));
      }
      break;
    default: {
      Failures none;
      text = writing({"", column.type()}, {})(column.repeat(row, 1), none).values<Text>().front();
    }
  }
  if (text.size() <= longest) return text;
  text.resize(longest);
  return text.substr(0, meta::find_invalid_utf8(text).value_or(longest)) + "…";
}

}  // namespace samovar::engine
