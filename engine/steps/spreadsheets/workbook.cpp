#include "engine/steps/spreadsheets/workbook.h"

#include "engine/files/archives.h"
#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/compound_file.h"
#include "meta/text.h"

namespace samovar::engine::sheets {

std::unique_ptr<Workbook> Workbook::open(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) {
  std::string start(CompoundFile::signature.size(), '\0');
  bytes->read_at(0, start.data(), start.size());
  if (start == CompoundFile::signature) return open_xls(bytes);
  if (!start.starts_with("PK")) throw BadFile("it is not an xls, xlsx or ods workbook");
  return ZipArchive(bytes, name).find("content.xml") != nullptr ? open_ods(bytes, name) : open_xlsx(bytes, name);
}

std::optional<std::size_t> Workbook::find(std::string_view name) const {
  const std::string key = meta::name_key(name);
  for (std::size_t sheet = 0; sheet < sheet_names.size(); ++sheet) {
    if (meta::name_key(sheet_names[sheet]) == key) return sheet;
  }
  return std::nullopt;
}

}  // namespace samovar::engine::sheets
