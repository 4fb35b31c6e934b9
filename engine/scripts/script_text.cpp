#include "engine/scripts/script_text.h"

#include <map>
#include <optional>
#include <set>

#include "engine/scripts/interpreter.h"
#include "engine/scripts/script_tokens.h"

namespace samovar::engine {
namespace {

using Kind = ScriptToken::Kind;

/// Tokens that can be asked for past either end.
class Tokens {
 public:
  explicit Tokens(std::string_view script) : tokens_(tokens_of(script)) {}

  std::size_t size() const { return tokens_.size(); }
  const ScriptToken& operator[](std::size_t index) const { return index < size() ? tokens_[index] : none_; }

 private:
  std::vector<ScriptToken> tokens_;
  ScriptToken none_;
};

class Translator {
 public:
  Translator(std::string_view script, ScriptForm form) : script_(script), tokens_(script) {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const ScriptToken& token = tokens_[at];
      if (token.kind == Kind::markup) edit_markup(at);
      if (token.is({"each"}) && tokens_[at - 1].is({"for"})) edit_for_each(at);
      if (token.is({"==", "!="})) unbox_operand(at + 1);
      if (token.is({"eval"}) && tokens_[at + 1].is({"("})) wrap(at + 2, closing(at + 1) - 1, "$translated(");
      if (token.in_function || (tokens_[at + 1].kind != Kind::name && !tokens_[at + 1].is({"[", "{"}))) continue;
      if (form == ScriptForm::declarations && token.depth == 0 && token.is({"let", "const"})) edits_[at].text = "var";
      // With `0,` in front, what follows is an expression even if it starts with a bracket.
      if (form == ScriptForm::function_body && token.is({"var"}))
        edits_[at].text = tokens_[at - 1].is({"("}) ? "" : "0,";
    }
  }

  std::string text() const {
    std::string translated;
    std::size_t copied = 0;
    for (const auto& [at, edit] : edits_) {
      const std::string_view token = tokens_[at].text;
      const auto start = static_cast<std::size_t>(token.data() - script_.data());
      translated.append(script_.substr(copied, start - copied)).append(edit.before);
      translated.append(edit.text.value_or(token)).append(edit.after);
      copied = start + token.size();
    }
    return translated.append(script_.substr(copied));
  }

 private:
  struct Edit {
    std::string before;
    std::optional<std::string_view> text;
    std::string after;
  };

  /// Past the end if the bracket is never closed.
  std::size_t closing(std::size_t opening) const {
    std::size_t at = opening + 1;
    while (tokens_[at].depth > tokens_[opening].depth) ++at;
    return at;
  }

  void wrap(std::size_t first, std::size_t last, std::string_view call) {
    if (first > last || last >= tokens_.size()) return;
    edits_[first].before += call;
    edits_[last].after += ')';
  }

  /// `<a>{x}</a>` becomes `$xml("<a>", (x), "</a>")`, on as many lines.
  void edit_markup(std::size_t at) {
    std::string_view markup = tokens_[at].text;
    const bool resumes = markup.starts_with('}');
    const bool pauses = markup.ends_with('{');
    markup.remove_prefix(resumes ? 1 : 0);
    markup.remove_suffix(pauses ? 1 : 0);
    Edit& edit = edits_[at];
    edit.text = "";
    edit.before += resumes ? "), \"" : "$xml(\"";
    for (const char letter : markup) {
      switch (letter) {
        case '\n': edit.before += "\\n\\\n"; break;
        case '\r': edit.before += "\\r"; break;
        case '"': edit.before += "\\\""; break;
        case '\\': edit.before += "\\\\"; break;
        default: edit.before += letter;
      }
    }
    edit.before += pauses ? "\", (" : "\")";
  }

  /// `for each (x in y)` becomes `for (x of $each(y))`.
  void edit_for_each(std::size_t each) {
    const std::size_t end = closing(each + 1);
    for (std::size_t at = each + 2; at < end; ++at) {
      if (tokens_[at].depth != tokens_[each].depth + 1 || !tokens_[at].is({"in"})) continue;
      edits_[each].text = "";
      edits_[at].text = " of ";
      return wrap(at + 1, end - 1, "$each(");
    }
  }

  /// Rhino compares two Java strings or numbers by value, as JavaScript does once one of them is no object. Only a name
  /// or a bracket, with the properties and calls that follow, can be one.
  void unbox_operand(std::size_t first) {
    std::size_t last = tokens_[first].is({"new"}) ? first + 1 : first;
    if (tokens_[last].is({"(", "["})) {
      last = closing(last);
    } else if (tokens_[last].kind != Kind::name ||
               tokens_[last].is({"null", "typeof", "void", "delete", "function", "class", "new", "yield"})) {
      return;
    }
    while (tokens_[last + 1].is({".", "?.", "(", "[", "#"}) || tokens_[last + 1].kind == Kind::property) {
      last = tokens_[last + 1].is({"(", "["}) ? closing(last + 1) : last + 1;
    }
    const ScriptToken& next = tokens_[last + 1];
    const bool is_counted = next.is({"++", "--"}) && next.line == tokens_[last].line;
    if (!is_counted && !tokens_[last].is({"#"}) && !next.text.starts_with('`')) wrap(first, last, "$unboxed(");
  }

  std::string_view script_;
  Tokens tokens_;
  std::map<std::size_t, Edit> edits_;  ///< By the token's index.
};

/// A name and its properties, up to the first that starts with a capital.
struct JavaName {
  std::string text;
  bool is_class = false;
};

bool is_capitalised(std::string_view name) { return !name.empty() && name.front() >= 'A' && name.front() <= 'Z'; }

bool is_imitated(std::string_view name) { return std::ranges::count(imitated_java_classes(), name) > 0; }

bool is_standard(std::string_view name) {
  constexpr std::string_view known =
      " Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DataView Date Error EvalError Float32Array"
      " Float64Array Function Infinity Int16Array Int32Array Int8Array Intl JSON JavaImporter Map Math NaN Number"
      " Object Packages Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TypeError"
      " URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet ";
  return known.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

class UnsupportedFinder {
 public:
  UnsupportedFinder(meta::Form& form, std::string_view path) : form_(form), path_(path) {}

  /// Of every script, before any is searched.
  void learn_names(const Tokens& tokens) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].kind != Kind::name) continue;
      if (tokens[at - 1].is({"var", "let", "const", "function", "class"}) || tokens[at + 1].is({"=", ",", ")"})) {
        own_names_.insert(tokens[at].text);
      }
      if (tokens[at + 1].is({"="}) && tokens[at + 2].kind == Kind::markup) xml_names_.insert(tokens[at].text);
      if (tokens[at - 2].is({"importPackage"})) packages_.push_back(java_name_at(tokens, at).text);
    }
  }

  void search(const Tokens& tokens, std::string_view script) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const std::string subject = unsupported_at(tokens, at);
      if (subject.empty() || !reported_.insert(subject).second) continue;
      const std::string what = subject == "E4X"     ? "E4X (XML in JavaScript)"
                               : subject == "async" ? "an async function"
                                                    : "the Java class " + subject;
      form_.refuse(path_, subject, fmt::format("{} is not supported (line {} of {})", what, tokens[at].line, script));
    }
  }

 private:
  static JavaName java_name_at(const Tokens& tokens, std::size_t at) {
    JavaName name{tokens[at].is({"Packages"}) ? "" : std::string(tokens[at].text)};
    for (at += 2; !name.is_class && tokens[at].kind == Kind::property; at += 2) {
      name.text += fmt::format("{}{}", name.text.empty() ? "" : ".", tokens[at].text);
      name.is_class = is_capitalised(tokens[at].text);
    }
    return name;
  }

  /// Empty if all is well.
  std::string unsupported_at(const Tokens& tokens, std::size_t at) const {
    const ScriptToken& token = tokens[at];
    if (token.kind == Kind::xml) return "E4X";
    // A literal can only be turned into text.
    if (token.kind == Kind::name && xml_names_.contains(token.text) && tokens[at + 1].is({".", "["})) {
      const std::string_view member = tokens[at + 2].text;
      return member == "toXMLString" || member == "toString" ? "" : "E4X";
    }
    if (token.kind != Kind::name || own_names_.contains(token.text)) return "";
    const bool is_called = tokens[at + 1].is({"("});
    if (token.is({"XML"}) && is_called && tokens[at + 2].is({")"})) return "";
    if (token.is({"XML", "XMLList", "Namespace", "QName"}) && is_called) return "E4X";
    if (token.is({"async"}) && (is_called || tokens[at + 1].kind == Kind::name)) return "async";
    if (token.is({"JavaAdapter"}) && is_called) return "JavaAdapter";
    if (token.is({"Packages", "java", "javax", "org", "com", "net", "edu"})) {
      const JavaName name = java_name_at(tokens, at);
      // A field may be called `net`, and no class is directly in such a package.
      const bool is_in_package = token.is({"Packages"}) || std::ranges::count(name.text, '.') > 1;
      return name.is_class && is_in_package && !is_imitated(name.text) ? name.text : "";
    }
    // Only after `new` is a bare name sure to be no field.
    if (packages_.empty() || !tokens[at - 1].is({"new"}) || !is_capitalised(token.text)) return "";
    const auto in = [&](const std::string& package) { return fmt::format("{}.{}", package, token.text); };
    const auto has_this_name = [&](std::string_view name) { return name.ends_with(in("")); };
    if (is_standard(token.text) || std::ranges::any_of(imitated_java_classes(), has_this_name)) return "";
    return packages_.size() == 1 ? in(packages_.front()) : std::string(token.text);
  }

  meta::Form& form_;
  std::string_view path_;
  std::set<std::string_view> own_names_;
  std::set<std::string_view> xml_names_;
  std::vector<std::string> packages_;
  std::set<std::string> reported_;
};

}  // namespace

std::string translate_script(std::string_view script, ScriptForm form) { return Translator(script, form).text(); }

bool uses_name(std::string_view script, std::string_view name) {
  return script.find(name) != std::string_view::npos &&
         std::ranges::any_of(tokens_of(script), [&](const ScriptToken& token) { return token.is({name}); });
}

void refuse_unsupported_code(meta::Form& form, std::string_view path, std::span<const NamedScript> scripts) {
  UnsupportedFinder finder(form, path);
  std::vector<Tokens> tokens;
  tokens.reserve(scripts.size());
  for (const NamedScript& script : scripts) finder.learn_names(tokens.emplace_back(script.text));
  for (std::size_t index = 0; index < scripts.size(); ++index) {
    const std::string_view name = scripts[index].name;
    finder.search(tokens[index], name.empty() ? "the script" : fmt::format("'{}'", name));
  }
}

}  // namespace samovar::engine
