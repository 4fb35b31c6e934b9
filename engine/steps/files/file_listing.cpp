#include "engine/steps/files/file_listing.h"

#include <unistd.h>

#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

using Fact = FileListing::Fact;

Field field_for(const FileListing::Item& item, const ValueOptions& options) {
  std::string name(item.field);
  switch (item.fact) {
    case Fact::name:
    case Fact::short_name:
    case Fact::folder:
    case Fact::kind: return {std::move(name), Type::string, 500};
    case Fact::exists:
    case Fact::hidden:
    case Fact::readable:
    case Fact::writable: return {std::move(name), Type::boolean};
    case Fact::modified: return {std::move(name), Type::date};
    case Fact::size:
    case Fact::children: return options.new_field(std::move(name), Type::integer, 10, 0);
    default: return {std::move(name), Type::string};
  }
}

/// What is in a repository or an archive can only be read.
bool allows(const FileName& name, int use) {
  if (name.location.in_repository || name.wrapping != FileName::Wrapping::none) return use == R_OK;
  return access(name.location.path.c_str(), use) == 0;
}

}  // namespace

FileListing::FileListing(const ListingSettings& settings, std::initializer_list<Item> items, StepContext& context)
    : settings_(settings), context_(context) {
  Layout& output = context.output();
  if (!settings.from_field) output = {};
  for (const Item& item : items) {
    facts_.push_back(item.fact);
    output.add(field_for(item, context.value_options()));
  }
  if (settings.numbers_rows) {
    output.add(context.value_options().new_field(context.expand(settings.number_field), Type::integer, 10, 0));
  }
}

void FileListing::push(Fact fact, const FileInfo& file, Column& column) const {
  const auto push_flag = [&](bool flag) { column.push(static_cast<std::uint8_t>(flag)); };
  switch (fact) {
    case Fact::name: push_text(file.name.shown(), column); break;
    case Fact::short_name: push_text(file.name.short_name(), column); break;
    case Fact::folder: push_text(file.name.parent().shown(), column); break;
    case Fact::kind: push_text(file.is_folder ? "folder" : "file", column); break;
    case Fact::exists: push_flag(file.exists); break;
    case Fact::hidden: push_flag(file.is_hidden()); break;
    case Fact::readable: push_flag(allows(file.name, R_OK)); break;
    case Fact::writable: push_flag(allows(file.name, W_OK)); break;
    case Fact::modified: column.push(file.modified); break;
    case Fact::size: file.is_folder ? column.push_null() : column.push(file.size); break;
    case Fact::extension: push_text(file.name.extension(), column); break;
    case Fact::url: push_text(file.name.url(), column); break;
    case Fact::root_url: push_text(file.name.root_url(), column); break;
    case Fact::children:
      column.push<std::int64_t>(std::ssize(list_folder(file.name, false, context_.session())));
      break;
  }
}

bool FileListing::write(const std::vector<FileInfo>& files, const Batch& input, std::size_t row, Streams& streams,
                        bool adds_result_files) {
  for (const FileInfo& file : files) {
    if (const std::string name = file.name.shown(); meta::find_invalid_utf8(name)) {
      throw UserError("the name {:?} is not UTF-8", name);
    }
    if (adds_result_files) context_.add_result_file(file.name.location);
    BatchBuilder& out = streams.row();
    out.copy(input, row);
    std::size_t column = input.columns.size();
    for (const Fact fact : facts_) push(fact, file, out[column++]);
    ++written_;
    if (settings_.numbers_rows) out[column].push(written_);
    streams.end_row();
    if (written_ == settings_.limit) return false;
  }
  return true;
}

}  // namespace samovar::engine
