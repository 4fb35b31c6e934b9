#include "cli/client/json.h"

#include <nlohmann/json.hpp>

#include "meta/error.h"

namespace samovar::cli {
namespace {

using Value = nlohmann::ordered_json;

const Value& member(const Value& object, std::string_view name, bool (Value::*is_wanted)() const noexcept) {
  static const Value none;
  const auto found = object.find(std::string(name));
  return found != object.end() && ((*found).*is_wanted)() ? *found : none;
}

}  // namespace

struct Json::Tree {
  Value value = Value::object();
};

Json::Json() : tree_(std::make_unique<Tree>()) {}
Json::Json(const Json& other) : tree_(std::make_unique<Tree>(*other.tree_)) {}
Json::~Json() = default;

Json& Json::operator=(const Json& other) {
  if (this != &other) *tree_ = *other.tree_;
  return *this;
}

Json Json::parse(std::string_view text) {
  Json json;
  json.tree_->value = Value::parse(text, nullptr, false);
  if (!json.tree_->value.is_object()) throw UserError("the reply is not JSON: is that a Samovar server?");
  return json;
}

std::string Json::dump() const { return tree_->value.dump(-1, ' ', false, Value::error_handler_t::replace); }

bool Json::has(std::string_view name) const { return tree_->value.contains(std::string(name)); }

std::string Json::text(std::string_view name) const {
  const Value& found = member(tree_->value, name, &Value::is_string);
  return found.is_null() ? "" : found.get<std::string>();
}

std::int64_t Json::number(std::string_view name) const {
  const Value& found = member(tree_->value, name, &Value::is_number_integer);
  return found.is_null() ? 0 : found.get<std::int64_t>();
}

bool Json::flag(std::string_view name) const {
  const Value& found = member(tree_->value, name, &Value::is_boolean);
  return !found.is_null() && found.get<bool>();
}

Json Json::object(std::string_view name) const {
  Json json;
  if (const Value& found = member(tree_->value, name, &Value::is_object); !found.is_null()) json.tree_->value = found;
  return json;
}

std::vector<Json> Json::objects(std::string_view name) const {
  const Value& items = member(tree_->value, name, &Value::is_array);
  std::vector<Json> found;
  found.reserve(items.size());
  for (const Value& item : items) {
    if (item.is_object()) found.emplace_back().tree_->value = item;
  }
  return found;
}

std::vector<std::string> Json::texts(std::string_view name) const {
  std::vector<std::string> found;
  for (const Value& item : member(tree_->value, name, &Value::is_array)) {
    if (item.is_string()) found.push_back(item.get<std::string>());
  }
  return found;
}

Json& Json::add(const Json& other) {
  tree_->value.update(other.tree_->value);
  return *this;
}

Json& Json::set_text(std::string_view name, std::string_view value) {
  tree_->value[std::string(name)] = value;
  return *this;
}

Json& Json::set_number(std::string_view name, std::int64_t value) {
  tree_->value[std::string(name)] = value;
  return *this;
}

Json& Json::set_flag(std::string_view name, bool value) {
  tree_->value[std::string(name)] = value;
  return *this;
}

Json& Json::set_objects(std::string_view name, const std::vector<Json>& values) {
  Value& items = tree_->value[std::string(name)] = Value::array();
  for (const Json& value : values) items.push_back(value.tree_->value);
  return *this;
}

Json& Json::set_texts(std::string_view name, const std::vector<std::string>& values) {
  tree_->value[std::string(name)] = values;
  return *this;
}

}  // namespace samovar::cli
