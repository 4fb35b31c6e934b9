#include "engine/steps/file_list.h"

#include <algorithm>

#include "engine/steps/setting_values.h"
#include "engine/value/regex.h"

namespace samovar::engine {

std::vector<FileInfo> FilePattern::find(const Variables& variables, const Session& session, Wanted wanted) const {
  FileInfo top = inspect(FileName::parse(name, variables), session);
  if (!top.exists) return {};
  if (mask.empty() && excluded_mask.empty()) return {std::move(top)};
  if (!top.is_folder) return {};

  const Regex included(mask.empty() ? "(?s).*" : mask);
  const Regex excluded(excluded_mask);
  std::vector<FileInfo> found = list_folder(top.name, with_subfolders, session);
  std::erase_if(found, [&](const FileInfo& file) {
    const std::string short_name = file.name.short_name();
    const bool is_wanted = wanted == Wanted::both || file.is_folder == (wanted == Wanted::folders);
    return !file.exists || !is_wanted || !included.matches(short_name) || excluded.matches(short_name);
  });
  std::ranges::sort(found, {},
                    [](const FileInfo& file) { return std::tie(file.name.location.path, file.name.member); });
  return found;
}

std::vector<FileInfo> FileListSettings::find(const StepContext& context, FilePattern::Wanted wanted,
                                             bool forgives) const {
  std::vector<FileInfo> all;
  for (std::size_t line = 0; line < names.size(); ++line) {
    const auto text_in = [&](const auto& cells) { return line < cells.size() ? context.expand(cells[line].text) : ""; };
    const auto flag_in = [&](const Cells& cells) { return meta::Element{.text = text_in(cells)}.flag_at(""); };
    const FilePattern pattern{text_in(names), text_in(masks), text_in(excluded_masks), flag_in(with_subfolders)};
    if (pattern.name.empty()) continue;
    const std::vector<FileInfo> found = pattern.find(context.variables(), context.session(), wanted);
    all.insert(all.end(), found.begin(), found.end());
    if (!found.empty()) continue;

    const std::string place = FileName::parse(pattern.name, context.variables()).shown();
    const std::string fault = pattern.mask.empty() ? place + " does not exist"
                                                   : fmt::format("nothing in {} matches '{}'", place, pattern.mask);
    if (flag_in(required) && !forgives) throw UserError("{}, and it is required", fault);
    context.log().basic("Passed over: {}", fault);
  }
  return all;
}

void FileFieldSettings::declare(meta::Form& form) {
  constexpr meta::Role role = meta::Role::new_field;
  form.text(short_name, {"shortFileFieldName", "Field for the file's short name", role});
  form.text(extension, {"extensionFieldName", "Field for its extension", role});
  form.text(folder, {"pathFieldName", "Field for its folder", role});
  form.text(size, {"sizeFieldName", "Field for its size", role});
  form.text(hidden, {"hiddenFieldName", "Field for whether it is hidden", role});
  form.text(modified, {"lastModificationTimeFieldName", "Field for when it was changed", role});
  form.text(url, {"uriNameFieldName", "Field for its URL", role});
  form.text(root_url, {"rootUriNameFieldName", "Field for its root's URL", role});
}

void FileFieldSettings::add_fields(StepContext& context, Type size_type) const {
  const auto add = [&](const std::string& name, Type type, int length) {
    if (!name.empty()) context.output().add(context.value_options().new_field(context.expand(name), type, length));
  };
  for (const std::string& name : {short_name, extension, folder}) add(name, Type::string, 100);
  add(size, size_type, 9);
  add(hidden, Type::boolean, -1);
  add(modified, Type::date, -1);
  for (const std::string& name : {url, root_url}) add(name, Type::string, 100);
}

Batch FileFieldSettings::row_for(const FileInfo& file, Type size_type) const {
  Batch row{1};
  const auto add_text = [&](const std::string& name, std::string_view text) {
    if (!name.empty()) row.columns.push_back(one_text(text));
  };
  const auto add = [&](const std::string& name, Type type, auto value) {
    Column column(type);
    column.push(value);
    if (!name.empty()) row.add(std::move(column));
  };
  add_text(short_name, file.name.short_name());
  add_text(extension, file.name.extension());
  add_text(folder, file.name.parent().shown());
  size_type == Type::string ? add_text(size, std::to_string(file.size)) : add(size, Type::integer, file.size);
  add(hidden, Type::boolean, static_cast<std::uint8_t>(file.is_hidden()));
  add(modified, Type::date, file.modified);
  add_text(url, file.name.url());
  add_text(root_url, file.name.root_url());
  return row;
}

void add_repeated(Batch& batch, const Batch& row) {
  for (const ColumnPtr& column : row.columns) batch.add(column->repeat(0, batch.rows));
}

void FileFeed::take_names_from(std::string_view field, Input input) {
  input_ = input;
  name_column_ = context_.input(input).require(context_.expand(field));
}

void FileFeed::open(bool forgives_missing) {
  if (!name_column_) listed_ = list_.find(context_, FilePattern::Wanted::files, forgives_missing);
}

void FileFeed::run(Streams& streams, bool adds_result_files, const Reader& read) {
  const auto visit = [&](const FileInfo& file, const Batch& row) {
    context_.log().detailed("Opening file: {}", file.name.shown());
    if (adds_result_files && file.exists) context_.add_result_file(file.name.location);
    return read(file, row);
  };
  if (!name_column_) {
    std::ignore = std::ranges::all_of(listed_, [&](const FileInfo& file) { return visit(file, Batch{1}); });
    return;
  }
  const Converter to_text = Converter::to_text(context_.input(input_)[*name_column_], context_.value_options());
  while (const auto batch = streams.read(input_)) {
    const ColumnPtr names = to_text(batch->columns[*name_column_]);
    for (std::size_t row = 0; row < batch->rows; ++row) {
      const FileName name = FileName::parse(names->values<std::string_view>()[row], context_.variables());
      if (!visit(inspect(name, context_.session()), batch->slice(row, row + 1))) return;
    }
  }
}

}  // namespace samovar::engine
