#include "engine/steps/json/json_path.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/steps/json/json_text.h"
#include "engine/value/characters.h"
#include "engine/value/java_text.h"

namespace samovar::engine::json {
namespace {

using Form = Selector::Form;
using Gap = Match::Gap;
using Test = Condition::Test;
using Selectors = std::span<const Selector>;

bool is_container(const Value& value) { return value.kind == Kind::array || value.kind == Kind::object; }

bool selects_one(const Selector& selector) {
  return !selector.at_any_depth && selector.form != Form::all && selector.form != Form::filter &&
         selector.form != Form::slice && selector.indexes.size() <= 1;
}

/// A number also compares with a string that spells one.
std::partial_ordering compare(const Value& left, const Value& right) {
  if (left.kind == Kind::string && right.kind == Kind::string) return left.text <=> right.text;
  const auto first = Decimal::parse(left.text);
  const auto second = Decimal::parse(right.text);
  return first && second ? std::partial_ordering(*first <=> *second) : std::partial_ordering::unordered;
}

std::optional<std::size_t> size_of(const Value& value) {
  if (is_container(value)) return value.count();
  return value.kind == Kind::string ? std::optional(characters_of(value.text).size()) : std::nullopt;
}

/// As JSON.
std::string call(std::string_view function, const Value& value) {
  if (function == "length" || function == "size") return is_container(value) ? std::to_string(value.count()) : "null";
  std::vector<double> numbers;
  for (const Value& child : value.children()) {
    if (const auto number = Decimal::parse(child.text); number && child.kind == Kind::number) {
      numbers.push_back(number->to_double());
    }
  }
  if (numbers.empty()) return "null";
  const auto count = static_cast<double>(numbers.size());
  double result = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  const double mean = result / count;
  if (function == "avg") result = mean;
  if (function == "min") result = std::ranges::min(numbers);
  if (function == "max") result = std::ranges::max(numbers);
  if (function == "stddev") {
    const auto add_square = [&](double sum, double number) { return sum + (number - mean) * (number - mean); };
    result = std::sqrt(std::accumulate(numbers.begin(), numbers.end(), 0.0, add_square) / count);
  }
  return std::isfinite(result) ? java_text(result) : "null";
}

const Value& made_of(std::string text, Matches& matches) {
  return matches.made.emplace_front(std::move(text), "what a path selects").root();
}

class Search {
 public:
  explicit Search(const Value& root) : root_(root), steps_left_(10'000'000 + std::size_t{100} * root.extent) {}

  void follow(Selectors selectors, const Value& value, Matches& matches) {
    spend(1);
    if (selectors.empty()) {
      matches.found.push_back({&value});
    } else if (!selectors.front().at_any_depth) {
      apply(selectors, value, matches);
    } else {
      spend(value.extent);
      for (const Value& inner : value.subtree()) {
        // A filter meets the elements of an array on its way down.
        const bool fits = selectors.front().form == Form::filter ? inner.kind == Kind::object : is_container(inner);
        if (fits) apply(selectors, inner, matches);
      }
    }
  }

 private:
  void spend(std::size_t steps) {
    if (steps > steps_left_) throw UserError("it goes through the document too many times");
    steps_left_ -= steps;
  }

  void apply(Selectors selectors, const Value& value, Matches& matches) {
    const Selector& selector = selectors.front();
    const Selectors later = selectors.subspan(1);
    switch (selector.form) {
      case Form::names: apply_names(selector, later, value, matches); break;
      case Form::indexes:
      case Form::slice: apply_indexes(selector, later, value, matches); break;
      case Form::all:
        for (const Value& child : value.children()) follow(later, child, matches);
        break;
      case Form::filter:
        if (value.kind == Kind::object && holds(*selector.condition, value)) follow(later, value, matches);
        if (value.kind != Kind::array) break;
        for (const Value& child : value.children()) {
          if (holds(*selector.condition, child)) follow(later, child, matches);
        }
        break;
      case Form::function: follow(later, made_of(call(selector.names.front(), value), matches), matches); break;
    }
  }

  static void miss(const Selector& selector, Matches& matches) {
    if (!selector.at_any_depth) matches.found.push_back({nullptr, Gap::parent});
  }

  void apply_names(const Selector& selector, Selectors later, const Value& value, Matches& matches) {
    if (value.kind != Kind::object) {
      miss(selector, matches);
    } else if (later.empty() && selector.names.size() > 1) {
      gather(selector, value, matches);
    } else {
      for (const std::string& name : selector.names) {
        spend(1);
        if (const Value* member = value.member(name)) {
          follow(later, *member, matches);
        } else if (later.empty()) {
          matches.found.push_back({nullptr, selector.at_any_depth ? Gap::scanned : Gap::leaf});
        } else {
          miss(selector, matches);
        }
      }
    }
  }

  /// Several keys at the end of a path give one object with those members.
  void gather(const Selector& selector, const Value& object, Matches& matches) {
    std::string text;
    for (const std::string& name : selector.names) {
      const Value* member = object.member(name);
      if (member == nullptr) continue;
      append_string(name, text);
      append_copy(*member, text += ':');
    }
    if (!text.empty() || !selector.at_any_depth) matches.found.push_back({&made_of('{' + text + '}', matches)});
  }

  void append_copy(const Value& value, std::string& out) {
    const std::size_t before = out.size();
    append_value(value, out);
    spend(value.extent + (out.size() - before) / 16);
    out += ',';
  }

  void apply_indexes(const Selector& selector, Selectors later, const Value& value, Matches& matches) {
    if (value.kind != Kind::array) {
      miss(selector, matches);
      return;
    }
    std::vector<const Value*> elements;
    for (const Value& child : value.children()) elements.push_back(&child);
    spend(elements.size() + selector.indexes.size());
    const std::ptrdiff_t count = std::ssize(elements);
    const auto from_start = [&](std::ptrdiff_t index) { return index < 0 ? index + count : index; };
    if (selector.form == Form::slice) {
      const std::ptrdiff_t end = std::min(from_start(selector.indexes[1]), count);
      for (auto at = std::max<std::ptrdiff_t>(from_start(selector.indexes[0]), 0); at < end; ++at) {
        follow(later, *elements[at], matches);
      }
      return;
    }
    for (const int index : selector.indexes) {
      const std::ptrdiff_t at = from_start(index);
      at >= 0 && at < count ? follow(later, *elements[at], matches) : miss(selector, matches);
    }
  }

  /// Null if nothing is there. What a path that can select many finds is made into an array.
  const Value* value_of(const Operand& operand, const Value& current, Matches& matches) {
    if (!operand.path) return operand.literal ? &operand.literal->root() : nullptr;
    follow(operand.path->selectors, operand.path->starts_at_root ? root_ : current, matches);
    std::erase_if(matches.found, [](const Match& match) { return match.value == nullptr; });
    if (std::ranges::all_of(operand.path->selectors, selects_one)) {
      return matches.found.empty() ? nullptr : matches.found.front().value;
    }
    std::string text = "[";
    for (const Match& match : matches.found) append_copy(*match.value, text);
    return &made_of(text + ']', matches);
  }

  bool equal(const Value& left, const Value& right) {
    spend(1);
    if (!is_container(left) || !is_container(right)) {
      return (left.kind == right.kind && left.text == right.text) || std::is_eq(compare(left, right));
    }
    if (left.kind != right.kind || left.extent != right.extent || left.count() != right.count()) return false;
    const Value* beside = &right + 1;
    for (const Value& child : left.children()) {
      const Value* other = left.kind == Kind::object ? right.member(child.key) : beside;
      if (other == nullptr || !equal(child, *other)) return false;
      beside += beside->extent;
    }
    return true;
  }

  bool has_element(const Value& array, const Value& wanted) {
    for (const Value& element : array.children()) {
      if (array.kind == Kind::array && equal(element, wanted)) return true;
    }
    return false;
  }

  std::size_t shared_elements(const Value& left, const Value& right) {
    std::size_t shared = 0;
    for (const Value& element : left.children()) shared += has_element(right, element) ? 1 : 0;
    return shared;
  }

  bool compares(Test test, const Value& left, const Value& right) {
    const bool are_arrays = left.kind == Kind::array && right.kind == Kind::array;
    switch (test) {
      case Test::equal: return equal(left, right);
      case Test::unequal: return !equal(left, right);
      case Test::less: return std::is_lt(compare(left, right));
      case Test::at_most: return std::is_lteq(compare(left, right));
      case Test::greater: return std::is_gt(compare(left, right));
      case Test::at_least: return std::is_gteq(compare(left, right));
      case Test::in: return has_element(right, left);
      case Test::not_in: return !has_element(right, left);
      case Test::contains:
        if (left.kind != Kind::string) return has_element(left, right);
        return right.kind == Kind::string && left.text.find(right.text) != std::string_view::npos;
      case Test::subset_of: return are_arrays && shared_elements(left, right) == left.count();
      case Test::any_of: return are_arrays && shared_elements(left, right) > 0;
      case Test::none_of: return are_arrays && shared_elements(left, right) == 0;
      case Test::size: return size_of(left) && std::to_string(*size_of(left)) == right.text;
      case Test::empty: return size_of(left) && (*size_of(left) == 0) == (right.text == "true");
      default: return false;
    }
  }

  bool holds(const Condition& condition, const Value& current) {
    spend(1);
    const auto part_holds = [&](const Condition& part) { return holds(part, current); };
    if (condition.test == Test::any_part) return std::ranges::any_of(condition.parts, part_holds);
    if (condition.test == Test::all_parts) return std::ranges::all_of(condition.parts, part_holds);
    if (condition.test == Test::no_part) return std::ranges::none_of(condition.parts, part_holds);

    Matches on_left;
    const Value* left = value_of(condition.left, current, on_left);
    if (condition.test == Test::exists) return !on_left.found.empty();
    if (condition.test == Test::matches) {
      const bool is_text = left != nullptr && !is_container(*left) && left->kind != Kind::null;
      return is_text && condition.right.pattern->matches(left->text);
    }
    Matches on_right;
    const Value* right = value_of(condition.right, current, on_right);
    // What is missing compares as null.
    const Value null{.text = "null"};
    return compares(condition.test, left != nullptr ? *left : null, right != nullptr ? *right : null);
  }

  const Value& root_;
  std::size_t steps_left_;
};

}  // namespace

Matches select(const Path& path, const Value& root) {
  Matches matches;
  Search(root).follow(path.selectors, root, matches);
  return matches;
}

}  // namespace samovar::engine::json
