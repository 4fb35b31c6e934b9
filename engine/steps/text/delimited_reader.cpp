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
  throw UserError("{}:{}: the bytes after {:?} are not {} text; set the step's encoding to the file's", file.name,
                  first_line + std::ranges::count(before, line_end), line.substr(cut), file.encoding);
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
    Column& values = texts.emplace_back(Column::of_nulls(Type::string, records));
    values.hold(buffer);
    destinations.resize(std::max(destinations.size(), column + 1));
    destinations[column] = {values.values<std::string_view>().data(), values.nulls().data(), &values};
  }

  Values split{{records}, std::vector<std::int64_t>(records)};
  const std::string_view enclosure = file->dialect.enclosure;
  const std::span<const Destination> wanted = destinations;
  RecordScanner scanner(text, true, file->dialect, RecordScanner::Detail::values);
  for (std::size_t row = 0; row < records; ++row) {
    scanner.next([&](std::size_t column, std::string_view value) {
      if (column >= wanted.size() || wanted[column].column == nullptr) return;
      const bool is_enclosed =
          !value.empty() && !enclosure.empty() && value[0] == enclosure[0] && value.starts_with(enclosure);
      wanted[column].values[row] = is_enclosed ? unenclosed(value, enclosure, *wanted[column].column) : value;
      wanted[column].nulls[row] = 0;
    });
    split.lines[row] = first_line + scanner.lines_before_record();
  }
  for (Column& column : texts) split.texts.add(std::move(column));
  return split;
}

std::vector<std::string> RecordBlock::first_record() const {
  std::vector<std::string> values;
  Column keeper(Type::string);
  const std::string& enclosure = file->dialect.enclosure;
  RecordScanner scanner(text, true, file->dialect, RecordScanner::Detail::values);
  scanner.next([&](std::size_t /*column*/, std::string_view value) {
    values.emplace_back(!enclosure.empty() && value.starts_with(enclosure) ? unenclosed(value, enclosure, keeper)
                                                                           : value);
  });
  require_valid_text(text.substr(0, scanner.position()), first_line, *file);
  return values;
}

DelimitedReader::DelimitedReader(std::unique_ptr<TextSource> source, std::string name, Dialect dialect)
    : source_(std::move(source)),
      file_(std::make_shared<DelimitedFile>(DelimitedFile{std::move(name), source_->encoding(), std::move(dialect)})) {}

std::optional<RecordBlock> DelimitedReader::next(std::size_t most) {
  while (true) {
    RecordScanner scanner(unread_, ended_, file_->dialect, RecordScanner::Detail::records);
    RecordScanner::Found found{};
    std::size_t records = 0;
    while (records < most && (found = scanner.next(ignore_value)) == RecordScanner::Found::record) ++records;

    const bool is_full = records == most;
    const RecordBlock block{file_, buffer_, unread_.substr(0, scanner.position()), records, line_};
    unread_.remove_prefix(is_full ? scanner.position() : scanner.record_start());
    line_ += is_full ? scanner.lines() : scanner.lines_before_record();
    if (records > 0) return block;
    if (ended_ && found == RecordScanner::Found::nothing) return std::nullopt;
    if (ended_) {
      require_valid_text(unread_, line_, *file_);
      throw UserError("{}:{}: a value opens with {} and the file ends before it closes", file_->name, line_,
                      file_->dialect.enclosure);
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
