#include "engine/expressions/java.h"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/ranges.h>

#include "meta/text.h"

namespace samovar::engine::expressions {
namespace {

using Kind = Syntax::Kind;
using Spreads = Expression::Spreads;
using In = const Arguments&;

struct Typed {
  Expression expression;
  std::string_view type;
};

struct Overload {
  std::vector<std::string_view> takes;
  std::string_view gives;
  Value (*apply)(In);
};

/// By the signature up to its bracket: `Math::abs`. Methods of objects go by their names alone: `.charAt`.
const std::multimap<std::string_view, Overload>& overloads() {
  static const auto all = [] {
    std::multimap<std::string_view, Overload> found;
    for (const auto& [signature, apply] : java_methods()) {
      const std::size_t space = signature.rfind(' ');
      const std::size_t bracket = std::min(signature.find('('), space);
      std::string_view name = signature.substr(0, bracket);
      Overload overload{{}, signature.substr(space + 1), apply};
      if (const std::size_t dot = name.find('.'); dot != std::string_view::npos) {
        overload.takes.push_back(name.substr(0, dot));
        name.remove_prefix(dot);
      }
      if (bracket + 2 < space) {
        for (const auto type : meta::split(signature.substr(bracket + 1, space - bracket - 2), ','))
          overload.takes.push_back(type);
      }
      found.emplace(name, std::move(overload));
    }
    return found;
  }();
  return all;
}

/// `a.b.C`, if it is only names and dots.
std::string dotted_name(const Syntax& syntax) {
  if (syntax.kind == Kind::name) return syntax.text;
  const std::string before = syntax.kind == Kind::member ? dotted_name(syntax.parts[0]) : "";
  return before.empty() ? "" : before + "." + syntax.text;
}

/// The name by which the library knows a class. Empty if it does not.
std::string library_class(std::string name) {
  for (const std::string_view package : {"java.lang.", "java.util.", "java.math.", "java.text."}) {
    if (name.starts_with(package)) name.erase(0, package.size());
  }
  if (name == "StringBuffer") name = "StringBuilder";
  const auto first = overloads().lower_bound(name + "::");
  return !name.empty() && first != overloads().end() && first->first.starts_with(name + "::") ? name : "";
}

constexpr auto number_types = std::to_array<std::string_view>({"char", "int", "long", "double"});

/// Its place among the numbers, from narrow to wide; past them all if it is none.
std::size_t width_of(std::string_view type) { return std::ranges::find(number_types, type) - number_types.begin(); }
bool is_number(std::string_view type) { return width_of(type) < number_types.size(); }

bool fits(std::string_view type, std::string_view wanted) {
  return type == wanted || type == "null" || wanted == "Object" ||
         (is_number(wanted) && width_of(type) < width_of(wanted));
}

/// Calls `visit` with a zero of the C++ type that holds numbers of this type.
template <typename Visit>
Function for_number(std::string_view type, const Visit& visit) {
  if (type == "double") return visit(double{});
  return type == "long" ? visit(std::int64_t{}) : visit(std::int32_t{});
}

Typed converted(const Typed& from, std::string_view type) {
  if (from.type == type || !is_number(type) || !is_number(from.type)) return {from.expression, type};
  Function cast = [](In in) -> Value {
    const auto unit = static_cast<char32_t>(java_cast<std::int32_t>(in[0]) & 0xFFFF);
    return unit >= 0xD800 && unit <= 0xDFFF ? Value(Fault{"half of a surrogate pair is no character"}) : Value(unit);
  };
  if (type != "char") {
    cast = for_number(
        type, []<typename Number>(Number) -> Function { return [](In in) { return java_cast<Number>(in[0]); }; });
  }
  return {Expression::call(cast, {from.expression}, Spreads::faults), type};
}

/// Whole numbers wrap around, as in Java.
template <typename Whole>
Value calculate_whole(const std::string& sign, Whole left, Whole right) {
  using Bits = std::make_unsigned_t<Whole>;
  const auto one = static_cast<Bits>(left);
  const auto other = static_cast<Bits>(right);
  const Bits shift = other % std::numeric_limits<Bits>::digits;
  if (right == 0 && (sign[0] == '/' || sign[0] == '%')) return Fault{"division by zero"};
  switch (sign[0]) {
    case '+': return static_cast<Whole>(one + other);
    case '-': return static_cast<Whole>(one - other);
    case '*': return static_cast<Whole>(one * other);
    case '/': return right == -1 ? static_cast<Whole>(-one) : left / right;
    case '%': return right == -1 ? Whole{} : left % right;
    case '&': return static_cast<Whole>(one & other);
    case '|': return static_cast<Whole>(one | other);
    case '^': return static_cast<Whole>(one ^ other);
    case '<': return static_cast<Whole>(one << shift);
    default: return sign == ">>" ? left >> shift : static_cast<Whole>(one >> shift);
  }
}

template <typename Number>
Value calculate(const std::string& sign, Number left, Number right) {
  if constexpr (std::is_integral_v<Number>) {
    return calculate_whole(sign, left, right);
  } else {
    switch (sign[0]) {
      case '+': return left + right;
      case '-': return left - right;
      case '*': return left * right;
      case '/': return left / right;
      default: return std::fmod(left, right);
    }
  }
}

bool truth_of(const Value& value) {
  if (!is<bool>(value)) throw UserError("a null is used as true or false");
  return std::get<bool>(value);
}

class Binder {
 public:
  explicit Binder(const Layout& layout) : layout_(layout) {}

  Typed bind(const Syntax& syntax) const {
    switch (syntax.kind) {
      case Kind::literal: return {Expression::constant(syntax.value), type_of(syntax.value)};
      case Kind::name: return field(syntax.text);
      case Kind::operation: return operation(syntax.text, bind_all(syntax.parts));
      case Kind::call: return call(required_class(syntax.text) + "::new", bind_all(syntax.parts));
      default: break;
    }
    const std::string owner = dotted_name(syntax.parts[0]);
    const bool is_static = !owner.empty() && !find_field(owner.substr(0, owner.find('.'))) &&
                           (owner.find('.') != std::string::npos || !library_class(owner).empty());
    const bool is_constants_method = is_static && library_class(owner).empty() &&
                                     syntax.parts[0].kind == Kind::member &&
                                     !library_class(dotted_name(syntax.parts[0].parts[0])).empty();
    if (!is_static || is_constants_method) return call("." + syntax.text, bind_all(syntax.parts));
    return call(required_class(owner) + "::" + syntax.text, bind_all(std::span(syntax.parts).subspan(1)));
  }

 private:
  static std::string_view type_of(const Value& literal) {
    if (is<Null>(literal)) return "null";
    if (is<bool>(literal)) return "boolean";
    if (is<char32_t>(literal)) return "char";
    if (is<std::int32_t>(literal)) return "int";
    if (is<std::int64_t>(literal)) return "long";
    return is<double>(literal) ? "double" : "String";
  }

  static std::string required_class(const std::string& name) {
    std::string known = library_class(name);
    if (known.empty()) throw UserError("the Java class {} is not supported", name);
    return known;
  }

  std::vector<Typed> bind_all(std::span<const Syntax> parts) const {
    std::vector<Typed> bound;
    bound.reserve(parts.size());
    for (const Syntax& part : parts) bound.push_back(bind(part));
    return bound;
  }

  /// Java tells letter cases apart.
  std::optional<std::size_t> find_field(const std::string& name) const {
    const auto found = std::ranges::find(layout_, name, &Field::name);
    return found == layout_.end() ? std::nullopt : std::optional(found - layout_.begin());
  }

  Typed field(const std::string& name) const {
    static constexpr auto types = std::to_array<std::string_view>(
        {"null", "double", "String", "Date", "boolean", "long", "BigDecimal", "byte[]", "Date"});
    const std::size_t column = find_field(name) ? *find_field(name) : layout_.require(name);
    return {Expression::field(column), types.at(static_cast<std::size_t>(layout_[column].type))};
  }

  [[noreturn]] static void refuse(std::string_view what, const std::vector<Typed>& parts) {
    std::vector<std::string_view> types(parts.size());
    std::ranges::transform(parts, types.begin(), &Typed::type);
    throw UserError("{} is not supported for ({})", what, fmt::join(types, ", "));
  }

  static Typed call(const std::string& name, const std::vector<Typed>& parts) {
    for (auto [entry, end] = overloads().equal_range(name); entry != end; ++entry) {
      const Overload& overload = entry->second;
      std::vector<std::string_view> takes = overload.takes;
      if (!takes.empty() && takes.back() == "...") {
        takes.pop_back();
        takes.resize(std::max(takes.size(), parts.size()), "Object");
      }
      if (!std::ranges::equal(parts, takes, fits, &Typed::type)) continue;
      std::vector<Expression> arguments;
      arguments.reserve(parts.size());
      for (const Typed& part : parts) arguments.push_back(converted(part, takes[arguments.size()]).expression);
      const auto apply = [name, takes, method = overload.apply](In in) -> Value {
        for (std::size_t index = 0; index < in.size(); ++index) {
          const bool may_be_null = takes[index] == "Object" && (index > 0 || name[0] != '.');
          if (is<Null>(in[index]) && !may_be_null) return Fault{fmt::format("{}() is used with a null", name)};
        }
        return method(in);
      };
      return {Expression::call(apply, std::move(arguments), Spreads::faults), overload.gives};
    }
    refuse(fmt::format("{}()", name), parts);
  }

  static Typed branch(const Typed& test, const Typed& if_true, const Typed& if_false) {
    std::string_view type = if_true.type == "null" ? if_false.type : if_true.type;
    if (fits(type, if_false.type)) type = if_false.type;
    if (!fits(if_false.type, type)) type = "Object";
    const auto select = [](In in) { return truth_of(in[0]) ? 0 : 1; };
    return {Expression::choice(Expression::call(select, {test.expression}, Spreads::faults),
                               {converted(if_true, type).expression, converted(if_false, type).expression}),
            type};
  }

  static Typed apply(Function function, const std::vector<Typed>& parts, std::string_view type) {
    std::vector<Expression> arguments;
    arguments.reserve(parts.size());
    for (const Typed& part : parts) arguments.push_back(part.expression);
    return {Expression::call(std::move(function), std::move(arguments), Spreads::faults), type};
  }

  static Typed operation(const std::string& sign, const std::vector<Typed>& parts) {
    const auto all = [&](const auto& holds) { return std::ranges::all_of(parts, holds, &Typed::type); };
    if (sign == "[]") return call(".[]", parts);
    if (sign.starts_with('(')) return cast(sign, parts[0]);
    if (sign == "?:" && parts[0].type == "boolean") return branch(parts[0], parts[1], parts[2]);
    if (sign == "+" && parts.size() == 2 && (parts[0].type == "String" || parts[1].type == "String")) {
      return apply([](In in) { return text_of(in[0]) + text_of(in[1]); }, parts, "String");
    }
    if (parts.size() < 3 && all(is_number)) return arithmetic(sign, parts);
    if ((sign == "==" || sign == "!=") && (fits(parts[0].type, parts[1].type) || fits(parts[1].type, parts[0].type))) {
      return apply([wanted = sign == "=="](In in) { return java_equals(in[0], in[1]) == wanted; }, parts, "boolean");
    }
    if (all([](std::string_view type) { return type == "boolean"; })) return logic(sign, parts);
    refuse("the operator " + sign, parts);
  }

  static Typed cast(const std::string& sign, const Typed& value) {
    static const std::map<std::string_view, std::string_view> types{
        {"(int)", "int"},       {"(long)", "long"},    {"(double)", "double"}, {"(char)", "char"},
        {"(Integer)", "int"},   {"(Long)", "long"},    {"(Double)", "double"}, {"(Boolean)", "boolean"},
        {"(String)", "String"}, {"(Object)", "Object"}};
    const auto type = types.find(sign);
    if (type == types.end() ||
        !(fits(value.type, type->second) || (is_number(value.type) && is_number(type->second)))) {
      refuse("the cast " + sign, {value});
    }
    return converted(value, type->second);
  }

  static Typed logic(const std::string& sign, const std::vector<Typed>& parts) {
    const auto known = [](bool truth) { return Typed{Expression::constant(truth), "boolean"}; };
    if (sign == "!") return branch(parts[0], known(false), known(true));
    if (sign == "&&") return branch(parts[0], branch(parts[1], known(true), known(false)), known(false));
    if (sign == "||") return branch(parts[0], known(true), branch(parts[1], known(true), known(false)));
    if (sign != "&" && sign != "|" && sign != "^") refuse("the operator " + sign, parts);
    const auto combine = [sign](In in) {
      return std::get<std::int32_t>(
                 calculate_whole<std::int32_t>(sign, truth_of(in[0]) ? 1 : 0, truth_of(in[1]) ? 1 : 0)) != 0;
    };
    return apply(combine, parts, "boolean");
  }

  static Typed arithmetic(const std::string& sign, const std::vector<Typed>& parts) {
    const auto known = [](std::int32_t number) { return Typed{Expression::constant(number), "int"}; };
    if (sign == "!" || sign == "&&" || sign == "||") refuse("the operator " + sign, parts);
    if (parts.size() == 1) return arithmetic(sign == "~" ? "^" : "*", {parts[0], known(sign == "+" ? 1 : -1)});

    const bool shifts = sign == "<<" || sign.starts_with(">>");
    const std::string_view type =
        number_types.at(std::max({width_of("int"), width_of(parts[0].type), shifts ? 0 : width_of(parts[1].type)}));
    if (shifts || sign.find_first_of("<=>") == std::string::npos) {
      if (type == "double" && sign.find_first_of("+-*/%") == std::string::npos) refuse("the operator " + sign, parts);
      const auto make = [&]<typename Number>(Number) -> Function {
        return [sign](In in) { return calculate(sign, java_cast<Number>(in[0]), java_cast<Number>(in[1])); };
      };
      return apply(for_number(type, make), parts, type);
    }
    const auto make = [&]<typename Number>(Number) -> Function {
      return [sign](In in) {
        const bool is_equality = sign[0] == '=' || sign[0] == '!';
        if (is_equality && (is<Null>(in[0]) || is<Null>(in[1]))) return java_equals(in[0], in[1]) == (sign[0] == '=');
        const std::partial_ordering order = java_cast<Number>(in[0]) <=> java_cast<Number>(in[1]);
        if (is_equality) return std::is_eq(order) == (sign[0] == '=');
        return (sign[0] == '<' ? std::is_lt(order) : std::is_gt(order)) || (sign.size() > 1 && std::is_eq(order));
      };
    };
    return apply(for_number(type, make), parts, "boolean");
  }

  const Layout& layout_;
};

}  // namespace

Expression bind_java(const Syntax& expression, const Layout& layout) {
  return Binder(layout).bind(expression).expression;
}

void find_unknown_java(const Syntax& expression, std::set<std::string>& unknown) {
  if (expression.kind == Kind::call && library_class(expression.text).empty()) unknown.insert(expression.text);
  if (expression.kind == Kind::method || expression.kind == Kind::member) {
    const std::string owner = dotted_name(expression.parts[0]);
    const std::string known = library_class(owner);
    // No field has a dot in its name here, so a long name is a class's, unless it is that of a constant.
    const std::size_t dot = owner.rfind('.');
    const bool is_class = !known.empty() || (dot != std::string::npos && library_class(owner.substr(0, dot)).empty());
    if (is_class && known.empty()) {
      unknown.insert(owner);
    } else if (!overloads().contains((is_class ? known + "::" : ".") + expression.text)) {
      unknown.insert((is_class ? known : "") + "." + expression.text);
    }
    if (!is_class) find_unknown_java(expression.parts[0], unknown);
  }
  const bool has_owner = expression.kind == Kind::method || expression.kind == Kind::member;
  for (const Syntax& part : std::span(expression.parts).subspan(has_owner ? 1 : 0)) find_unknown_java(part, unknown);
}

bool java_equals(const Value& left, const Value& right) {
  if (left.index() != right.index()) return false;
  if (is<Timestamp>(left)) return std::get<Timestamp>(left) == std::get<Timestamp>(right);
  if (is<Bytes>(left)) return std::get<Bytes>(left).data == std::get<Bytes>(right).data;
  if (is<std::string>(left)) return std::get<std::string>(left) == std::get<std::string>(right);
  return text_of(left) == text_of(right);
}

}  // namespace samovar::engine::expressions
