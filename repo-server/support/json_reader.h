#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace samovar {

/// An object in a request. A member of the wrong type is a bad request; one that is null counts as absent.
class JsonObject {
 public:
  /// Refuses anything but one JSON object.
  explicit JsonObject(std::string_view text);
  ~JsonObject();

  /// Refuses any other member, and any that is there twice.
  void allow_only(std::initializer_list<std::string_view> names) const;

  std::optional<std::string> text(std::string_view name) const;
  std::string required_text(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::optional<std::vector<std::string>> texts(std::string_view name) const;
  /// Refuses an object that lacks it.
  JsonObject object(std::string_view name) const;
  void each_object(std::string_view name, const std::function<void(const JsonObject&)>& visit) const;

 private:
  struct State;
  explicit JsonObject(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace samovar
