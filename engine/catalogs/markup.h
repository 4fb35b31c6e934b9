#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <string_view>

#include "meta/xml.h"

namespace samovar::engine {

/// An XML element that is being put together. References to those below it stay valid.
struct Markup {
  /// The first element at `path`, made if need be.
  Markup& at(std::string_view path) {
    if (path.empty()) return *this;
    const std::size_t slash = std::min(path.find('/'), path.size());
    const auto found = std::ranges::find(children, path.substr(0, slash), &Markup::name);
    Markup& child = found != children.end() ? *found : add(path.substr(0, slash));
    return child.at(path.substr(std::min(slash + 1, path.size())));
  }

  /// The element that holds those at `path`, made if need be.
  Markup& above(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    return slash == std::string_view::npos ? *this : at(path.substr(0, slash));
  }

  /// One more element at `path`.
  Markup& add(std::string_view path, std::string_view value = {}) {
    return above(path).children.emplace_back(Markup{std::string(last_tag(path)), std::string(value)});
  }

  void write(std::string& out, std::size_t indent = 0) const {
    out.append(indent, ' ').append("<").append(name);
    if (children.empty() && text.empty()) {
      out += "/>\n";
      return;
    }
    out += children.empty() ? ">" + meta::escape_xml(text) : ">\n";
    for (const Markup& child : children) child.write(out, indent + 2);
    out.append(children.empty() ? 0 : indent, ' ').append("</").append(name).append(">\n");
  }

  static std::string_view last_tag(std::string_view path) { return path.substr(path.rfind('/') + 1); }

  std::string name;
  std::string text;
  std::list<Markup> children;
};

}  // namespace samovar::engine
