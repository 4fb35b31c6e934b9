#include "engine/steps/xml/xpath.h"

#include <cmath>

#include <libxml/xpathInternals.h>

#include "engine/value/decimal.h"
#include "meta/error.h"

namespace samovar::engine::xml {

XPaths::XPaths() : context_((silence_library(), xmlXPathNewContext(nullptr)), &xmlXPathFreeContext) {
  if (!context_) throw std::bad_alloc();
  context_->error = [](void* /*data*/, auto* /*error*/) {};
  xmlXPathContextSetCache(context_.get(), 1, -1, 0);
}

void XPaths::fail(const std::string& text) const {
  switch (context_->lastError.code) {
    case XML_XPATH_UNKNOWN_FUNC_ERROR: throw UserError("the XPath {} calls a function that XPath 1.0 lacks", text);
    case XML_XPATH_UNDEF_PREFIX_ERROR: throw UserError("the XPath {} has a prefix that the document lacks", text);
    case XML_ERR_NO_MEMORY:
    case XML_XPATH_MEMORY_ERROR: throw UserError("the XPath {} goes through too many nodes", text);
    default: throw UserError("the XPath {} is malformed", text);
  }
}

XPaths::Expression XPaths::compile(const std::string& text) {
  // Prefixes are looked up when the expression is evaluated.
  context_->nsNr = 0;
  context_->depth = 0;
  xmlXPathCompExpr* compiled = xmlXPathCtxtCompile(context_.get(), characters(text));
  if (compiled == nullptr) fail(text);
  return {text, {compiled, &xmlXPathFreeCompExpr}};
}

void XPaths::learn_prefixes(const xmlNode& element) {
  for (const xmlNs* space = element.nsDef; space != nullptr; space = space->next) {
    if (space->prefix != nullptr) xmlXPathRegisterNs(context_.get(), space->prefix, space->href);
  }
}

void XPaths::forget_prefixes() { xmlXPathRegisteredNsCleanup(context_.get()); }

void XPaths::set_variable(const std::string& name, const std::string& value) {
  xmlXPathRegisterVariable(context_.get(), characters(name), xmlXPathNewString(characters(value)));
}

XPaths::Nodes XPaths::evaluate(const Expression& expression, xmlNode& from) {
  if (from.type == XML_NAMESPACE_DECL) throw UserError("the XPath {} cannot start at a namespace", expression.text);
  in_force_.clear();
  for (const xmlNode* node = &from; node != nullptr; node = node->parent) {
    if (node->type != XML_ELEMENT_NODE) continue;
    for (xmlNs* space = node->nsDef; space != nullptr; space = space->next) in_force_.push_back(space);
  }
  context_->namespaces = in_force_.data();
  context_->nsNr = static_cast<int>(in_force_.size());
  context_->doc = from.doc;
  context_->node = &from;
  context_->contextSize = context_->proximityPosition = 1;
  xmlXPathObject* result = xmlXPathCompiledEval(expression.compiled.get(), context_.get());
  Nodes nodes(result);
  // A list of nodes that is cut short at libxml2's limit is no failure to it.
  constexpr int most_nodes = 10'000'000;
  if (result == nullptr) fail(expression.text);
  if (result->nodesetval != nullptr && result->nodesetval->nodeNr >= most_nodes) {
    throw UserError("the XPath {} selects more than the limit of {} nodes", expression.text, most_nodes);
  }
  return nodes;
}

XPaths::Nodes XPaths::select(const Expression& expression, xmlNode& from) {
  Nodes nodes = evaluate(expression, from);
  if (nodes.result_->type != XPATH_NODESET) throw UserError("the XPath {} gives a value, not nodes", expression.text);
  return nodes;
}

XPaths::Nodes XPaths::select(const Expression& expression, xmlDoc& from) {
  return select(expression, reinterpret_cast<xmlNode&>(from));
}

std::string XPaths::text(const Expression& expression, xmlNode& from) {
  const Nodes nodes = evaluate(expression, from);
  xmlXPathObject& result = *nodes.result_;
  // libxml2 would write a large number with an exponent.
  if (result.type == XPATH_NUMBER && std::isfinite(result.floatval)) {
    const bool is_whole = result.floatval == std::floor(result.floatval);
    return is_whole ? fmt::format("{:.0f}", result.floatval + 0.0) : Decimal::from_double(result.floatval)->to_string();
  }
  const std::unique_ptr<xmlChar, xmlFreeFunc> cast(xmlXPathCastToString(&result), xmlFree);
  return std::string(text_of(cast.get()));
}

}  // namespace samovar::engine::xml
