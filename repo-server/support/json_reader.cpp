#include "repo-server/support/json_reader.h"

#include <algorithm>
#include <set>

#include <simdjson.h>

#include "repo-server/store/refusal.h"

namespace samovar {

using store::Reason;
using store::Refusal;
namespace dom = simdjson::dom;

namespace {

template <typename Type>
Type as(dom::element value, std::string_view name, std::string_view expected) {
  Type typed{};
  if (value.get(typed) != simdjson::SUCCESS) throw Refusal(Reason::bad_request, "'{}' must be {}", name, expected);
  return typed;
}

template <typename Type>
std::optional<Type> member(dom::object object, std::string_view name, std::string_view expected) {
  dom::element value;
  if (object[name].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return as<Type>(value, name, expected);
}

}  // namespace

struct JsonObject::State {
  dom::object object;
  dom::parser parser;  ///< Owns the values, in the outermost object.
};

JsonObject::JsonObject(std::string_view text) : state_(std::make_unique<State>()) {
  if (const auto error = state_->parser.parse(text.data(), text.size()).get(state_->object)) {
    throw Refusal(Reason::bad_request, "the request is not a JSON object: {}", simdjson::error_message(error));
  }
}

JsonObject::JsonObject(std::unique_ptr<State> state) : state_(std::move(state)) {}
JsonObject::~JsonObject() = default;

void JsonObject::allow_only(std::initializer_list<std::string_view> names) const {
  std::set<std::string_view> seen;
  for (const dom::key_value_pair pair : state_->object) {
    if (std::ranges::find(names, pair.key) == names.end()) {
      throw Refusal(Reason::bad_request, "'{:.80}' has no meaning here", pair.key);
    }
    if (!seen.insert(pair.key).second) throw Refusal(Reason::bad_request, "'{}' is given twice", pair.key);
  }
}

std::optional<std::string> JsonObject::text(std::string_view name) const {
  return std::optional<std::string>(member<std::string_view>(state_->object, name, "a string"));
}

std::string JsonObject::required_text(std::string_view name) const {
  if (std::optional<std::string> value = text(name)) return std::move(*value);
  throw Refusal(Reason::bad_request, "'{}' is missing", name);
}

std::optional<std::int64_t> JsonObject::integer(std::string_view name) const {
  return member<std::int64_t>(state_->object, name, "an integer");
}

bool JsonObject::flag(std::string_view name) const {
  return member<bool>(state_->object, name, "true or false").value_or(false);
}

std::optional<std::vector<std::string>> JsonObject::texts(std::string_view name) const {
  constexpr std::string_view expected = "an array of strings";
  const std::optional<dom::array> array = member<dom::array>(state_->object, name, expected);
  if (!array) return std::nullopt;
  std::vector<std::string> values;
  for (const dom::element value : *array) values.emplace_back(as<std::string_view>(value, name, expected));
  return values;
}

JsonObject JsonObject::object(std::string_view name) const {
  const std::optional<dom::object> found = member<dom::object>(state_->object, name, "an object");
  if (!found) throw Refusal(Reason::bad_request, "'{}' is missing", name);
  auto inner = std::make_unique<State>();
  inner->object = *found;
  return JsonObject(std::move(inner));
}

void JsonObject::each_object(std::string_view name, const std::function<void(const JsonObject&)>& visit) const {
  constexpr std::string_view expected = "an array of objects";
  const std::optional<dom::array> array = member<dom::array>(state_->object, name, expected);
  if (!array) return;
  for (const dom::element value : *array) {
    auto inner = std::make_unique<State>();
    inner->object = as<dom::object>(value, name, expected);
    visit(JsonObject(std::move(inner)));
  }
}

}  // namespace samovar
