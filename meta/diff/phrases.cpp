#include "meta/diff/phrases.h"

#include <fmt/core.h>

#include "meta/text.h"

namespace samovar::meta {
namespace {

std::string phrase_of_comparison(const Part& condition) {
  const std::string& written = condition.child("function").shown;
  const std::string function = written.empty() ? "=" : written;
  if (function == "TRUE") return "TRUE";
  std::string phrase = condition.child("leftvalue").shown + " " + function;
  if (function.ends_with("NULL")) return phrase;

  const Part& constant = condition.child("value");
  const std::string& text = constant.child("text").shown;
  if (text.empty() || constant.child("isnull").value == "Y") {
    const std::string& field = condition.child("rightvalue").shown;
    return phrase + " " + (field.empty() ? "NULL" : field);
  }
  const std::string& type = constant.child("type").shown;
  const bool is_number = type == "Integer" || type.ends_with("Number");
  return is_number ? fmt::format("{} {}", phrase, trimmed(text)) : fmt::format("{} '{}'", phrase, text);
}

}  // namespace

std::string phrase_of_condition(const Part& condition) {
  std::string phrase;
  for (const Part& term : condition.child("conditions").children) {
    if (!phrase.empty()) phrase += " " + term.child("operator").shown + " ";
    const bool needs_brackets = term.child("conditions").children.size() > 1 && term.child("negated").value != "Y";
    phrase += needs_brackets ? "(" + term.shown + ")" : term.shown;
  }
  if (phrase.empty()) phrase = phrase_of_comparison(condition);
  return condition.child("negated").value == "Y" ? "NOT (" + phrase + ")" : phrase;
}

std::string phrase_of_hop(const Element& hop, Kind document) {
  const bool is_enabled = hop.flag_at("enabled", true);
  if (document != Kind::job) return is_enabled ? "enabled" : "disabled";
  const std::string outcome = hop.flag_at("evaluation", true) ? "on success" : "on failure";
  return (hop.flag_at("unconditional") ? "always" : outcome) + (is_enabled ? "" : ", disabled");
}

std::string opening_of(std::string_view note) {
  constexpr std::size_t length = 40;
  note = trimmed(note);
  const std::string opening = fmt::format("{:.{}}", note.substr(0, note.find_first_of("\r\n")), length);
  return opening.size() < note.size() ? opening + "…" : opening;
}

}  // namespace samovar::meta
