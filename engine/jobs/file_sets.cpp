#include "engine/jobs/file_sets.h"

#include <algorithm>
#include <filesystem>

#include "engine/runtime/wall_clock.h"
#include "engine/value/conversion.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Rule = SuccessCondition::Rule;

const std::string& path_of(const FileInfo& file) {
  return file.name.wrapping == FileName::Wrapping::zip ? file.name.member : file.name.location.path;
}

}  // namespace

std::vector<FileSet> sets_in_rows(RowFields fields, const EntryContext& context) {
  std::vector<FileSet> sets;
  for (const std::vector<std::string>& row : context.rows_as_text()) {
    // A missing wildcard must not come to mean every file.
    if (row.size() < fields.size()) {
      throw UserError("the result rows need {} fields, and have {}", fields.size(), row.size());
    }
    FileSet& set = sets.emplace_back();
    for (auto value = row.begin(); const auto field : fields) set.*field = *value++;
  }
  return sets;
}

std::vector<FileSet> expanded_sets(std::vector<FileSet> sets, const EntryContext& context) {
  for (FileSet& set : sets) {
    for (std::string* text : {&set.source, &set.wildcard, &set.excluded, &set.destination}) {
      *text = context.expand(*text);
    }
  }
  std::erase_if(sets, [](const FileSet& set) { return meta::trimmed(set.source).empty(); });
  return sets;
}

NameFilter::NameFilter(std::string_view wildcard, std::string_view excluded) {
  if (!wildcard.empty()) included_.emplace(wildcard);
  if (!excluded.empty()) excluded_.emplace(excluded);
}

FileInfo find_file(std::string_view name, const EntryContext& context) {
  FileName parsed = FileName::parse(name, context.variables());
  if (std::string& path = parsed.location.path; path.size() > 1 && path.ends_with('/')) path.pop_back();
  return inspect(parsed, context.session);
}

FileInfo find_file(const ResultFile& file, const EntryContext& context) {
  // The path map has been applied to it already.
  return inspect(FileName::parse(file.url, Variables()), context.session);
}

FileInfo existing_file(std::string_view name, const EntryContext& context) {
  FileInfo file = find_file(name, context);
  if (!file.exists) throw UserError("{} does not exist", file.name.shown());
  return file;
}

std::vector<FileInfo> contents_of(const FileInfo& folder, bool with_subfolders, const EntryContext& context) {
  std::vector<FileInfo> found = list_folder(folder.name, with_subfolders, context.session);
  std::erase_if(found, [](const FileInfo& file) { return !file.exists; });
  std::ranges::stable_sort(found, {}, path_of);
  return found;
}

std::vector<FileInfo> matching_files(const FileInfo& source, const NameFilter& filter, bool with_subfolders,
                                     const EntryContext& context) {
  if (!source.exists) return {};
  if (!source.is_folder) return {source};
  std::vector<FileInfo> found = contents_of(source, with_subfolders, context);
  std::erase_if(found, [&](const FileInfo& file) { return file.is_folder || !filter(file.name.short_name()); });
  return found;
}

std::string path_from(const FileInfo& folder, const FileInfo& file) {
  const std::string rest = path_of(file).substr(path_of(folder).size());
  return rest.starts_with('/') ? rest.substr(1) : rest;
}

void NameStamp::declare(meta::Form& form, const Tags& tags) {
  form.flag(adds_date, {tags.date, "Add the date to the name"});
  form.flag(adds_time, {tags.time, "Add the time to the name"});
  form.flag(uses_format, {tags.uses_format, "Add the date and time in a given format"});
  form.text(format, {tags.format, "Format of the date and time"});
  before_extension = tags.before_extension.empty();
  if (!before_extension) form.flag(before_extension, {tags.before_extension, "Add them before the extension"});
}

Location NameStamp::on(const Location& file, std::optional<std::int64_t> time) const {
  std::string mask = fmt::format("{}{}", adds_date ? "_yyyyMMdd" : "", adds_time ? "_HHmmssSSS" : "");
  if (uses_format && !format.empty()) mask = format;
  if (mask.empty()) return file;
  Column moment(Type::date);
  moment.push<std::int64_t>(time.value_or(milliseconds_now()));
  const ColumnPtr text = Converter::to_text({.type = Type::date, .mask = mask}, {})(share(std::move(moment)));
  Location stamped = file;
  const std::size_t mark = file.path.find_last_of("./");
  stamped.path.insert(before_extension && file.path[mark] == '.' ? mark : file.path.size(),
                      text->values<std::string_view>().front());
  return stamped;
}

Location NameStamp::unused(const Location& file) const {
  NameStamp numbered = *this;
  for (int number = 2;; ++number) {
    Location name = numbered.on(file);
    if (std::error_code ignored; !std::filesystem::exists(name.path, ignored)) return name;
    numbered.format = fmt::format("{}_{}", format, number);
    numbered.uses_format = true;
  }
}

void SuccessCondition::declare(meta::Form& form, std::string_view limit_tag) {
  form.choice(rule, {"success_condition", "Success if"},
              {{"success_if_no_errors", Rule::no_errors},
               {"success_when_at_least", Rule::enough_successes},
               {"success_if_errors_less", Rule::few_errors},
               {"success_if_error_files_less", Rule::fewer_errors}});
  form.text(limit, {limit_tag, "Number of successes or errors"});
}

Tally::Tally(const SuccessCondition& condition, EntryContext& context)
    : context_(context),
      rule_(condition.rule),
      limit_(meta::parse_integer<std::int64_t>(meta::trimmed(context.expand(condition.limit))).value_or(10)) {}

bool Tally::attempt(const std::function<void()>& action) {
  context_.throw_if_stopped();
  const bool limits_errors = rule_ == Rule::few_errors || rule_ == Rule::fewer_errors;
  gave_up_ = failures_ > 0 && (rule_ == Rule::no_errors || (limits_errors && failures_ >= limit_));
  if (gave_up_) return false;
  try {
    action();
    return true;
  } catch (const UserError& error) {
    context_.throw_if_stopped();
    context_.log.error("{}", error.what());
    ++failures_;
    return false;
  }
}

bool Tally::conclude() {
  if (gave_up_) context_.log.error("The remaining files were left alone, after {} failed.", failures_);
  bool is_met = failures_ == 0;
  if (rule_ == Rule::enough_successes) is_met = successes_ >= limit_;
  // As in Kettle, the limit may be reached with the very last file.
  if (rule_ == Rule::few_errors) is_met = !gave_up_ && failures_ <= limit_;
  if (rule_ == Rule::fewer_errors) is_met = failures_ < limit_;
  if (!is_met) context_.result.errors += failures_;
  return is_met;
}

}  // namespace samovar::engine
