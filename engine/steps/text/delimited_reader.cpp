#include "engine/steps/text/delimited_reader.h"

#include <algorithm>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// Small enough that a block and the columns made of it stay in a core's cache.
constexpr std::size_t buffer_bytes = std::size_t{256} << 10;

constexpr auto ignore_value = [](std::size_t /*column*/, std::string_view /*text*/) {};

void require_valid_text(std::string_view text, std::int64_t first_line, const DelimitedFile& file) {
  const auto invalid = meta::find_invalid_utf8(text);
  if (!invalid) return;
  const std::string_view before = text.substr(0, *invalid);
  const char line_end = before.find('\n') != std::string_view::npos ? '\n' : '\r';
  const std::string_view line = before.substr(before.rfind(line_end) + 1);
  constexpr std::size_t shown = 40;
  std::size_t cut = line.size() - std::min(line.size(), shown);
  while (meta::find_invalid_utf8(line.substr(cut))) ++cut;
  throw UserError(
      "{}:{}: the bytes after {:?} are not {} text; set the step's encoding, or the variable SAMOVAR_DEFAULT_ENCODING, "
      "to the file's",
      file.name, first_line + std::ranges::count(before, line_end), line.substr(cut), file.encoding);
}

[[noreturn]] void refuse_open_enclosure(const DelimitedFile& file, std::int64_t line) {
  throw UserError("{}:{}: a value opens with {} and is not closed", file.name, line, file.dialect.enclosure);
}

/// Takes apart a record that stands alone.
template <typename OnValue>
void scan_alone(const Record& record, const DelimitedFile& file, const OnValue& on_value) {
  require_valid_text(record.text, record.line, file);
  RecordScanner scanner(record.text, true, file.dialect, RecordScanner::Detail::values);
  const RecordScanner::Found found = scanner.next(on_value);
  if (found != RecordScanner::Found::record && found != RecordScanner::Found::nothing)
    refuse_open_enclosure(file, record.line);
}

}  // namespace

RecordBlock::Values RecordBlock::split(std::span<const std::size_t> columns) const {
  require_valid_text(text, first_line, *file);
  struct Destination {
    std::string_view* values = nullptr;
    std::uint8_t* nulls = nullptr;
    Column* column = nullptr;
  };
  std::vector<Column> texts;
  texts.reserve(columns.size());
  std::vector<Destination> destinations;
  for (const std::size_t column : columns) {
    Column& values = texts.emplace_back(Column::of_nulls(Type::string, size));
    values.hold(buffer);
    destinations.resize(std::max(destinations.size(), column + 1));
    destinations[column] = {values.values<std::string_view>().data(), values.nulls().data(), &values};
  }

  Values split{{size}, std::vector<std::int64_t>(size)};
  const Dialect& dialect = file->dialect;
  const std::span<const Destination> wanted = destinations;
  RecordScanner scanner(text, true, dialect, RecordScanner::Detail::values);
  for (std::size_t row = 0; row < size; ++row) {
    const auto keep = [&](std::size_t column, std::string_view value) __attribute__((always_inline)) {
      if (column >= wanted.size() || wanted[column].column == nullptr) return;
      wanted[column].values[row] = dialect.meaning(value, *wanted[column].column);
      wanted[column].nulls[row] = 0;
    };
    if (chosen.empty()) {
      scanner.next(keep);
    } else {
      scan_alone(chosen[row], *file, keep);
    }
    split.lines[row] = chosen.empty() ? first_line + scanner.lines_before_record() : chosen[row].line;
  }
  for (Column& column : texts) split.texts.add(std::move(column));
  return split;
}

std::vector<Record> RecordBlock::records() const {
  if (!chosen.empty()) return chosen;
  std::vector<Record> found(size);
  RecordScanner scanner(text, true, file->framing, RecordScanner::Detail::records);
  for (Record& record : found) {
    const char* end = nullptr;
    scanner.next([&](std::size_t /*column*/, std::string_view value) { end = value.end(); });
    record = {{text.data() + scanner.record_start(), end}, first_line + scanner.lines_before_record()};
  }
  return found;
}

std::vector<std::string> RecordBlock::first_record() const {
  std::vector<std::string> values;
  Column keeper(Type::string);
  scan_alone(records().front(), *file, [&](std::size_t /*column*/, std::string_view value) {
    values.emplace_back(file->dialect.meaning(value, keeper));
  });
  if (values.empty()) values.emplace_back();
  return values;
}

void RecordBlock::require_separator(std::size_t fields, bool is_strict) const {
  const std::vector<std::string> values = first_record();
  const std::string& first = values.front();
  if (first.find('\0') != std::string::npos) {
    throw UserError("{}:{}: the line holds NUL bytes, so the file is not {} text", file->name, records().front().line,
                    file->encoding);
  }
  if (values.size() > 1 || fields <= 1 || (!is_strict && first.find_first_of(",;\t|") == std::string::npos)) return;
  throw UserError("{}:{}: the step has {} fields, and the line {:?} does not hold its separator {:?}", file->name,
                  records().front().line, fields, first.substr(0, 200), file->dialect.separator);
}

std::vector<RowError> located(std::vector<RowError> errors, std::string_view file,
                              std::span<const std::int64_t> lines) {
  errors = one_for_each_row(std::move(errors));
  for (RowError& error : errors) error.message += fmt::format(" ({}:{})", file, lines[error.row]);
  return errors;
}

DelimitedReader::DelimitedReader(std::unique_ptr<TextSource> source, std::string name, const Dialect& dialect,
                                 bool by_lines)
    : source_(std::move(source)) {
  Dialect framing = by_lines ? Dialect::of_lines() : dialect;
  framing.keeps_empty_lines = dialect.keeps_empty_lines;
  file_ = std::make_shared<DelimitedFile>(DelimitedFile{std::move(name), source_->encoding(), dialect, framing});
}

std::optional<RecordBlock> DelimitedReader::next(std::size_t most) {
  while (true) {
    RecordScanner scanner(unread_, ended_, file_->framing, RecordScanner::Detail::records);
    RecordScanner::Found found{};
    std::size_t records = 0;
    while (records < most && (found = scanner.next(ignore_value)) == RecordScanner::Found::record) ++records;

    const bool is_full = records == most;
    RecordBlock block{file_, buffer_, records, unread_.substr(0, scanner.position()), line_};
    unread_.remove_prefix(is_full ? scanner.position() : scanner.record_start());
    line_ += is_full ? scanner.lines() : scanner.lines_before_record();
    if (records > 0) return block;
    if (ended_ && found == RecordScanner::Found::nothing) return std::nullopt;
    if (found == RecordScanner::Found::stray_enclosure) refuse_open_enclosure(*file_, line_);
    if (ended_) {
      require_valid_text(unread_, line_, *file_);
      refuse_open_enclosure(*file_, line_);
    }
    if (unread_.size() > max_record_bytes) {
      throw UserError("{}:{}: the row is longer than the limit of {} MB; is an enclosure left open?", file_->name,
                      line_, max_record_bytes >> 20);
    }
    read_more();
  }
}

void DelimitedReader::read_more() {
  const std::size_t kept = unread_.size();
  const std::size_t capacity = std::clamp(2 * kept, buffer_bytes, max_record_bytes + 1);
  std::shared_ptr<void> buffer(::operator new(capacity), [](void* memory) { ::operator delete(memory); });
  char* const bytes = static_cast<char*>(buffer.get());
  std::size_t size = unread_.copy(bytes, kept);
  // What a pipe has is passed on at once, unless that would mean scanning one long record again and again.
  const std::size_t enough = may_wait() && capacity == buffer_bytes ? kept + 1 : capacity;
  while (size < enough && !ended_) {
    const std::size_t count = source_->read(bytes + size, capacity - size);
    size += count;
    ended_ = count == 0;
  }
  buffer_ = std::move(buffer);
  unread_ = {bytes, size};
}

}  // namespace samovar::engine
