#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/steps/xml/xml_tree.h"
#include "engine/value/conversion.h"
#include "meta/recoder.h"

namespace samovar::engine::xml {

/// Returns `name`. Throws UserError if no element or attribute may be called so.
std::string checked_name(const std::string& name);

/// A field whose values are written as XML text. Immutable and thread-safe.
class WrittenField {
 public:
  WrittenField(std::size_t column, const Field& field, const ValueOptions& options)
      : column_(column), name_(field.name), to_text_(Converter::to_text(field, options)) {}

  /// A value that holds a character which XML forbids adds to `errors`.
  ColumnPtr texts(const Batch& batch, std::vector<RowError>& errors) const;

 private:
  std::size_t column_;
  std::string name_;
  Converter to_text_;
};

/// Appends markup, as UTF-8, in which a character that the encoding lacks is a reference. For one thread.
class Markup {
 public:
  /// Kettle's steps use three libraries, which spell the same XML differently.
  enum class Style {
    file,        ///< XML output: `>` stays bare.
    document,    ///< Add XML and XML join: attributes are sorted, and CDATA becomes text.
    single_node  ///< Get data from XML.
  };

  explicit Markup(Style style, std::string_view encoding = "UTF-8");

  void append_text(std::string_view text, std::string& out) { append_escaped(text, false, out); }
  /// With a space before it.
  void append_attribute(std::string_view name, std::string_view value, std::string& out);
  /// With all below it, and with the namespaces that it needs from above.
  void append_node(const xmlNode& node, std::string& out);

 private:
  bool can_encode(std::string_view character);
  void append_escaped(std::string_view text, bool in_attribute, std::string& out);
  void declare(const xmlNs* space, std::string& out);
  void append_element(const xmlNode& element, std::string& out);

  Style style_;
  std::optional<meta::Recoder> recoder_;
  std::map<std::string, bool, std::less<>> encodable_;
  std::vector<const xmlNs*> declared_;
};

/// As Add XML and XML join write it.
std::string declaration(std::string_view encoding);

}  // namespace samovar::engine::xml
