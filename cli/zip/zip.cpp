#include "cli/zip/zip.h"

#include <memory>

#include <zip.h>

#include "meta/error.h"

void samovar_write_zip(const std::string& path, const std::map<std::string, std::string>& members) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                                                         &zip_discard);
  if (!archive) throw samovar::UserError("cannot write {}", path);
  const auto failure = [&] { return samovar::UserError("cannot write {}: {}", path, zip_strerror(archive.get())); };
  for (const auto& [name, bytes] : members) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    if (zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) < 0) {
      zip_source_free(source);
      throw failure();
    }
  }
  if (zip_close(archive.get()) != 0) throw failure();
  // Closing has freed it.
  std::ignore = archive.release();
}
