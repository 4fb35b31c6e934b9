#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "meta/diff/part.h"
#include "meta/diff/sequence.h"
#include "meta/document.h"

namespace samovar::meta {

/// A document, and what it means.
struct Reading {
  Reading(std::string_view bytes, std::string source) : document(bytes, std::move(source)) {}

  Site site() const { return site_of_item({}, root, 0); }

  Document document;
  Part root;
};

/// Reads versions of a document. Only the meanings from one reader can be compared, and it must outlast its readings.
class Reader {
 public:
  explicit Reader(const NodeTypes& types) : types_(types) {}

  /// Throws UserError unless the file is Kettle's.
  std::unique_ptr<const Reading> read(std::string_view bytes, std::string source);

  const NodeTypes& types() const { return types_; }
  /// None for an unknown type.
  std::span<const Setting> settings_of(Kind document, std::string_view type);

 private:
  const NodeTypes& types_;
  std::map<const NodeType*, std::vector<Setting>> settings_;
  Numbering numbering_;
};

}  // namespace samovar::meta
