#include <limits>

#include "engine/files/digest.h"
#include "engine/runtime/scope.h"
#include "engine/scripts/host.h"
#include "engine/scripts/script_columns.h"
#include "engine/text/escapes.h"
#include "engine/text/letter_case.h"
#include "engine/text/removal.h"
#include "engine/value/conversion.h"
#include "engine/value/java_text.h"
#include "engine/value/masks/date_locale.h"
#include "engine/value/regex.h"
#include "engine/value/time_zone.h"
#include "meta/obfuscation.h"
#include "meta/recoder.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using List = ScriptValue::List;
using Arguments = const ScriptValue&;

/// What `make` compiles from a text, kept for the next call. The text may come from rows, so not all can be kept.
template <typename Compiled>
std::function<const Compiled&(const ScriptValue&)> cached(std::function<Compiled(const std::string&)> make) {
  constexpr std::size_t most = 256;
  auto known = std::make_shared<std::map<std::u16string, Compiled>>();
  return [known, compile = std::move(make)](const ScriptValue& text) -> const Compiled& {
    if (const auto found = known->find(text.units()); found != known->end()) return found->second;
    if (known->size() == most) known->clear();
    return known->emplace(text.units(), compile(text.text())).first->second;
  };
}

struct Format {
  Type type;
  Converter to_text;
  Converter from_text;
};

ColumnPtr converted(const Converter& converter, Column value) {
  std::vector<RowError> errors;
  ColumnPtr result = converter(share(std::move(value)), errors);
  if (!errors.empty()) throw UserError("{}", errors.front().message);
  return result;
}

void add_masks(const ValueOptions& options, HostFunctions& functions) {
  const auto format_of = cached<Format>([options](const std::string& format) {
    const Field field = field_of_format(format);
    return Format{field.type, Converter::to_text(field, options), Converter::from_text(field, options)};
  });
  functions["write"] = [format_of](Arguments given) -> ScriptValue {
    const Format& format = format_of(given[0]);
    Column value(format.type);
    push_from_script(given[1].number(), given[2].units(), value);
    return converted(format.to_text, std::move(value))->values<Text>().front();
  };
  // Of a Number or a Date.
  functions["read"] = [format_of](Arguments given) -> ScriptValue {
    Column text(Type::string);
    push_from_script(0, given[1].units(), text);
    const ColumnPtr value = converted(format_of(given[0]).from_text, std::move(text));
    if (value->is_null(0)) throw UserError("an empty text cannot be read as a {}", name_of(value->type()));
    if (value->type() == Type::date) return value->values<std::int64_t>().front();
    return value->values<double>().front();
  };
  functions["doubleText"] = [](Arguments given) -> ScriptValue { return java_text(given[0].number()); };
}

/// Times are in milliseconds, and days count from 1970.
void add_calendar(HostFunctions& functions) {
  const auto zone_of = cached<TimeZone>([](const std::string& id) { return TimeZone(id); });
  const auto seconds = [](const ScriptValue& time) { return floor_divide(time.whole(), 1000); };
  const auto within_calendar = [](const ScriptValue& count) {
    if (std::abs(count.whole()) > 100'000'000) throw UserError("the date is out of range");
    return count.whole();
  };
  functions["offsetAt"] = [=](Arguments given) -> ScriptValue {
    return zone_of(given[0]).offset_at(seconds(given[1])) * 1000;
  };
  functions["offsetOfLocal"] = [=](Arguments given) -> ScriptValue {
    return (seconds(given[1]) - zone_of(given[0]).to_utc(seconds(given[1]))) * 1000;
  };
  functions["dateOf"] = [=](Arguments given) -> ScriptValue {
    const CivilDate date = date_of(within_calendar(given[0]));
    return List{date.year, date.month, date.day};
  };
  functions["dayOf"] = [=](Arguments given) -> ScriptValue {
    return day_of(within_calendar(given[0]), within_calendar(given[1]), 1);
  };
  functions["weekRule"] = [](Arguments given) -> ScriptValue {
    const WeekRule rule = DateLocale::named(given[0].text()).weeks;
    return List{rule.first_weekday, rule.days_in_first_week};
  };
  functions["weeksOf"] = [=](Arguments given) -> ScriptValue {
    const std::int64_t day = within_calendar(given[0]);
    const WeekRule rule{static_cast<int>(floor_modulo(given[1].whole(), 7)),
                        static_cast<int>(std::clamp<std::int64_t>(given[2].whole(), 1, 7))};
    const WeekRule::Week week = rule.week_of(day);
    return List{week.number, rule.week_of_month(day), week.year};
  };
}

/// Calls `visit(before, groups)` for at most `limit` matches, and returns the text after the last.
template <typename Visit>
Text for_each_match(const Regex& regex, Text text, std::size_t limit, const Visit& visit) {
  Regex::Groups groups;
  Text rest = text;
  for (bool found = regex.find(text, groups); found; found = --limit > 0 && regex.find_next(text, groups)) {
    const std::size_t start = text.empty() ? 0 : groups.front().data() - rest.data();
    visit(rest.substr(0, start), groups);
    rest.remove_prefix(start + groups.front().size());
  }
  return rest;
}

/// Each takes the pattern, and then the text.
void add_regular_expressions(HostFunctions& functions) {
  constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
  const auto whole = cached<Regex>([](const std::string& pattern) { return Regex(pattern); });
  const auto part = cached<Regex>([](const std::string& pattern) { return Regex(pattern, Regex::Extent::any_part); });
  functions["groups"] = [whole](Arguments given) -> ScriptValue {
    const std::string text = given[1].text();
    Regex::Groups groups;
    if (!whole(given[0]).find(text, groups)) return {};
    List found;
    for (const Text group : std::span(groups).subspan(1)) found.push_back(group.data() ? group : ScriptValue());
    return found;
  };
  functions["replace"] = [=](Arguments given) -> ScriptValue {
    const Regex& regex = part(given[0]);
    const std::string text = given[1].text();
    const std::string replacement = given[2].text();
    std::string result;
    const Text rest = for_each_match(regex, text, given[3].flag() ? all : 1, [&](Text before, const auto& groups) {
      regex.append_replacement(replacement, groups, result += before);
    });
    return result.append(rest);
  };
  // The text between the matches, with the matches in between.
  functions["cut"] = [=](Arguments given) -> ScriptValue {
    const std::string text = given[1].text();
    List pieces;
    const Text rest = for_each_match(part(given[0]), text, all, [&](Text before, const Regex::Groups& groups) {
      pieces.insert(pieces.end(), {before, groups.front()});
    });
    pieces.emplace_back(rest);
    return pieces;
  };
}

/// As in Java, `stand_in` takes the place of what cannot be recoded. Without one, that gives nothing.
std::optional<std::string> recoded(Text text, Text from, Text to, std::optional<Text> stand_in) {
  meta::Recoder recoder(from, to);
  std::string result;
  while (recoder.recode(text, result) != meta::Recoder::Outcome::done) {
    if (!stand_in) return std::nullopt;
    result += *stand_in;
    if (meta::Recoder::is_utf8(from)) {
      take_character(text);
    } else {
      text.remove_prefix(1);
    }
  }
  return result;
}

void add_encodings(const std::string& seed, HostFunctions& functions) {
  for (const auto& [name, append] : {std::pair{"escapeXml", &append_escaped_xml},
                                     {"escapeHtml", &append_escaped_html},
                                     {"unEscapeXml", &append_unescaped_xml},
                                     {"unEscapeHtml", &append_unescaped_html},
                                     {"protectXMLCDATA", &append_cdata},
                                     {"escapeSQL", &append_escaped_sql},
                                     {"getDigitsOnly", &append_digits},
                                     {"removeDigits", &append_without_digits},
                                     {"initCap", &append_capitalised},
                                     {"byteToHexEncode", &append_latin1_as_hex},
                                     {"hexToByteDecode", &append_hex_as_latin1},
                                     {"charToHexEncode", &append_utf16_as_hex},
                                     {"hexToCharDecode", &append_hex_as_utf16}}) {
    functions[name] = [edit = append](Arguments given) -> ScriptValue {
      std::string edited;
      edit(given[0].text(), edited);
      return edited;
    };
  }
  functions["encode"] = [](Arguments given) -> ScriptValue {
    return ScriptValue::Bytes{*recoded(given[0].text(), "UTF-8", given[1].text(), "?")};
  };
  functions["decode"] = [](Arguments given) -> ScriptValue {
    return *recoded(given[0].bytes(), given[1].text(), "UTF-8", "\uFFFD");
  };
  functions["canDecode"] = [](Arguments given) -> ScriptValue {
    return recoded(given[0].bytes(), given[1].text(), "UTF-8", std::nullopt).has_value();
  };
  functions["digest"] = [](Arguments given) -> ScriptValue {
    return ScriptValue::Bytes{digest_of(given[0].text().c_str(), *source_of(given[1].bytes()))};
  };
  functions["obfuscate"] = [seed](Arguments given) -> ScriptValue { return meta::obfuscate(given[0].text(), seed); };
  functions["deobfuscate"] = [seed](Arguments given) -> ScriptValue {
    return meta::deobfuscate(given[0].text(), seed);
  };
}

}  // namespace

void add_value_functions(const ScriptPlace& place, HostFunctions& functions) {
  const Variables& variables = place.scope.variables();
  add_masks(ValueOptions::from_variables([&](Text name) { return variables.get(name); }), functions);
  add_calendar(functions);
  add_regular_expressions(functions);
  add_encodings(variables.get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or(""), functions);
}

}  // namespace samovar::engine
