#include "meta/settings.h"

#include <algorithm>

#include <fmt/core.h>

#include "meta/text.h"

namespace samovar::meta {

void Form::text(std::string& member, const About& about) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::text, member});
  } else if (const std::string_view value = element_->text_at(about.path); !value.empty()) {
    member = value;
  }
}

void Form::flag(bool& member, const About& about) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::flag, member ? "Y" : "N"});
  } else {
    member = element_->flag_at(about.path, member);
  }
}

void Form::integer(int& member, const About& about) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::integer, std::to_string(member)});
  } else {
    member = parse_integer<int>(trimmed(element_->text_at(about.path))).value_or(member);
  }
}

void Form::tree(const Element*& member, const About& about) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::tree});
  } else {
    member = element_->find(about.path);
  }
}

void Form::unsupported(const About& about, std::initializer_list<std::string_view> harmless) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::unsupported, "", harmless});
    return;
  }
  const std::string_view value = trimmed(element_->text_at(about.path));
  const auto is_value = [&](std::string_view code) { return equal_ignoring_ascii_case(code, value); };
  if (value.empty() || is_value("N") || std::ranges::any_of(harmless, is_value)) return;
  refuse_value(about, value);
}

void Form::ignored(const About& about) {
  if (element_ == nullptr) description_.push_back({about, Setting::Shape::ignored});
}

void Form::refuse(std::string_view path, std::string subject, std::string message) {
  if (element_ != nullptr) problems_->push_back({line_of(path), std::move(message), true, false, std::move(subject)});
}

void Form::differs(std::string_view path, std::string message) {
  if (element_ != nullptr) problems_->push_back({line_of(path), std::move(message), false, true, std::string(path)});
}

int Form::line_of(std::string_view path) const {
  const Element* setting = element_->find(path);
  return (setting != nullptr ? setting : element_)->line;
}

void Form::refuse_value(const About& about, std::string_view value) {
  refuse(about.path, std::string(about.path),
         fmt::format("the setting '{}' (<{}> is {}) is not supported", about.label, about.path, value));
}

std::size_t Form::choose(const About& about, std::span<const std::string_view> codes, std::string_view default_code) {
  if (element_ == nullptr) {
    description_.push_back({about, Setting::Shape::choice, std::string(default_code), {codes.begin(), codes.end()}});
    return codes.size();
  }
  const std::string_view value = trimmed(element_->text_at(about.path));
  const auto found =
      std::ranges::find_if(codes, [&](std::string_view code) { return equal_ignoring_ascii_case(code, value); });
  if (found == codes.end() && !value.empty()) refuse_value(about, value);
  return found - codes.begin();
}

std::vector<const Element*> find_by_role(std::span<const Setting> settings, const Element& node, Role role) {
  std::vector<const Element*> found;
  // Spoon saves a connection's name in Add sequence even if it uses a counter.
  if (role == Role::connection && !node.flag_at("use_database", true)) return found;
  for (const Setting& setting : settings) {
    if (setting.shape == Setting::Shape::list) {
      for (const Element* item : node.find_all(setting.about.path)) {
        std::ranges::copy(find_by_role(setting.items, *item, role), std::back_inserter(found));
      }
    } else if (setting.about.role == role) {
      if (const Element* element = node.find(setting.about.path)) found.push_back(element);
    }
  }
  return found;
}

}  // namespace samovar::meta
