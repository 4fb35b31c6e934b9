#pragma once

#include <memory>
#include <string>
#include <vector>

#include <libxml/xpath.h>

#include "engine/steps/xml/xml_tree.h"

namespace samovar::engine::xml {

/// Compiles and evaluates XPath 1.0. Failures are UserErrors that give the expression. For one thread.
class XPaths {
 public:
  struct Expression {
    std::string text;
    std::shared_ptr<xmlXPathCompExpr> compiled;
  };

  /// The nodes that an expression selects, in the document's order. The tree must outlive it.
  class Nodes {
   public:
    explicit Nodes(xmlXPathObject* result) : result_(result, &xmlXPathFreeObject) {}

    xmlNode** begin() const { return result_->nodesetval != nullptr ? result_->nodesetval->nodeTab : nullptr; }
    xmlNode** end() const { return begin() + (result_->nodesetval != nullptr ? result_->nodesetval->nodeNr : 0); }
    xmlNode* first() const { return begin() != end() ? *begin() : nullptr; }

   private:
    friend XPaths;
    std::unique_ptr<xmlXPathObject, void (*)(xmlXPathObject*)> result_;
  };

  XPaths();

  Expression compile(const std::string& text);
  /// Makes the prefixes that the element declares known everywhere. Those in force at a node come first.
  void learn_prefixes(const xmlNode& element);
  void forget_prefixes();
  /// What `$name` stands for.
  void set_variable(const std::string& name, const std::string& value);

  Nodes select(const Expression& expression, xmlNode& from);
  Nodes select(const Expression& expression, xmlDoc& from);
  /// As XPath's `string` gives it.
  std::string text(const Expression& expression, xmlNode& from);

 private:
  Nodes evaluate(const Expression& expression, xmlNode& from);
  [[noreturn]] void fail(const std::string& text) const;

  std::unique_ptr<xmlXPathContext, void (*)(xmlXPathContext*)> context_;
  std::vector<xmlNs*> in_force_;
};

}  // namespace samovar::engine::xml
