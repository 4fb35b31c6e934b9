#pragma once

#include "repo-server/store/versions.h"
#include "repo-server/support/json_writer.h"

namespace samovar::api {

/// The API's `Entry`.
inline Json as_entry(const store::Version& version) {
  Json entry;
  entry.text("path", version.path).text("kind", version.kind);
  if (version.path == "/") return entry;
  entry.integer("id", version.artifact).integer("version", version.number).integer("revision", version.revision);
  entry.text("author", version.author).time("time", version.time);
  if (!version.is_directory()) entry.integer("size", version.size);
  return entry;
}

/// The API's `Changed`.
inline Json as_change(const store::Version& version) {
  Json change;
  change.text("action", version.action).text("path", version.path).text("kind", version.kind);
  change.integer("version", version.number);
  if (!version.moved_from.empty()) change.text("from", version.moved_from);
  return change;
}

}  // namespace samovar::api
