#include "engine/steps/files/document_input.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "engine/files/text_source.h"
#include "engine/network/network.h"
#include "engine/runtime/session.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

std::string fetch(std::string_view url, const StepContext& context) {
  const auto client =
      open_http(NetworkOptions::from(context.variables(), context.session().repository(), context.stop_token()));
  return client
      ->send({.url = std::string(url),
              .proxy = java_proxy(url, context.variables()),
              .must_succeed = true,
              .max_body_bytes = max_held_bytes})
      .body;
}

}  // namespace

void DocumentSettings::declare_rows(meta::Form& form) {
  files.declare(form);
  form.integer(limit, {"limit", "Most rows to read"});
  form.flag(adds_file_field, {"include", "Include the file name"});
  form.text(file_field, {"include_field", "Field for the file name", meta::Role::new_field});
  form.flag(numbers_rows, {"rownum", "Number the rows"});
  form.text(number_field, {"rownum_field", "Row number field", meta::Role::new_field});
}

void DocumentSettings::declare_tree_source(meta::Form& form, std::string_view source_tag) {
  declare_rows(form);
  field_names_files = allows_no_files = false;
  form.flag(from_field, {"IsInFields", "Take the documents from a field"});
  form.text(source_field, {source_tag, "Field with the document", meta::Role::field});
  form.flag(field_names_files, {"IsAFile", "The field holds a file name"});
  form.flag(field_holds_urls, {"readurl", "The field holds a URL to fetch"});
  form.flag(allows_no_files, {"doNotFailIfNoFile", "Go on if no file is found"});
  form.flag(ignores_empty_files, {"IsIgnoreEmptyFile", "Pass over empty files"});
  form.flag(adds_result_files, {"addresultfile", "Add the files to the result"});
  file_fields.declare(form);
}

DocumentInput::DocumentInput(const DocumentSettings& settings, const std::vector<ExtractedField>& fields,
                             const Habits& habits, StepContext& context)
    : settings_(settings), habits_(habits), context_(context) {
  std::vector<Field> passed;
  if (settings.from_field) {
    source_.emplace(settings.source_field, context);
    passed.assign(context.input().begin(), context.input().end());
    if (settings.removes_source) passed.erase(passed.begin() + static_cast<std::ptrdiff_t>(source_->column()));
  }
  Layout& output = context.output() = Layout(std::move(passed));
  for (const ExtractedField& field : std::span(fields).first(fields.size() - habits.late_fields)) add_field(field);
  if (settings.adds_file_field) {
    file_column_ = output.add({context.expand(settings.file_field), Type::string, habits.file_name_length});
  }
  if (settings.numbers_rows) {
    number_column_ =
        output.add(context.value_options().new_field(context.expand(settings.number_field), Type::integer, 10, 0));
  }
  for (const ExtractedField& field : std::span(fields).last(habits.late_fields)) add_field(field);
  description_column_ = output.size();
  settings.file_fields.add_fields(context);

  habits_.rejects_input_rows = habits.rejects_input_rows && settings.from_field;
  if (!habits_.rejects_input_rows) context.rejects_own_rows();
}

void DocumentInput::add_field(const ExtractedField& declared) {
  Field field = declared.field();
  field.name = context_.expand(field.name);
  if (field.type == Type::none) field.type = Type::string;
  Extraction extraction{Converter::from_text(field, context_.value_options())};
  if (is_numeric(field.type)) {
    extraction.from_number = Converter::from_text({field.name, field.type}, context_.value_options());
  }
  if (declared.repeats) extraction.repeater.emplace();
  extraction.column = context_.output().add(std::move(field));
  fields_.push_back(std::move(extraction));
}

void DocumentInput::open() {
  if (habits_.lists_files_when_opened) list_files();
}

void DocumentInput::list_files() {
  if (source_) return;
  listed_ = settings_.files.find(context_);
  if (listed_.empty() && !settings_.allows_no_files) throw UserError("no file was found to read");
}

bool DocumentInput::wants_more() const {
  return (settings_.limit <= 0 || std::cmp_less(written_, settings_.limit)) && !context_.stop_token().stop_requested();
}

/// A fault in a document comes after the records before it.
template <typename Action>
void DocumentInput::guard(std::size_t input_row, const Action& action) {
  try {
    action();
  } catch (const UserError& error) {
    if (is_flushing_) throw;
    flush();
    if (!habits_.rejects_input_rows) throw;
    streams_->reject(input_, {input_row, settings_.source_field, error.what(), std::string(habits_.error_code)});
  }
}

void DocumentInput::run(Streams& streams) {
  streams_ = &streams;
  if (!habits_.lists_files_when_opened) list_files();
  for (const FileInfo& file : listed_) {
    if (wants_more()) guard(0, [&] { read_file(file, 0); });
  }
  flush();
  while (source_ && wants_more()) {
    const std::optional<Batch> batch = streams.read();
    if (!batch) break;
    read_input(*batch);
  }
}

void DocumentInput::read_input(const Batch& batch) {
  input_ = batch;
  const ColumnPtr texts = (*source_)(batch);
  for (std::size_t row = 0; row < batch.rows && wants_more(); ++row) {
    const std::string_view text = text_in(texts, row);
    guard(row, [&] {
      if (settings_.field_names_files || (settings_.field_holds_urls && text.starts_with("file:"))) {
        read_file(inspect(FileName::parse(text, context_.variables()), context_.session()), row);
      } else if (settings_.field_holds_urls) {
        const std::string body = fetch(text, context_);
        read_source(
            {{fmt::format("the document fetched for row {}", input_rows_before_ + row + 1), std::nullopt, body, true},
             row});
      } else if (habits_.rejects_input_rows) {
        read_source({{"the document", std::nullopt, text}, row});
      } else {
        read_source({{fmt::format("the document in row {}", input_rows_before_ + row + 1), std::nullopt, text}, row});
      }
    });
  }
  flush();
  input_rows_before_ += batch.rows;
}

void DocumentInput::read_file(const FileInfo& file, std::size_t input_row) {
  const std::string name = file.name.shown();
  if (file.exists ? file.size == 0 && settings_.ignores_empty_files : settings_.ignores_missing_files) {
    context_.log().basic("Passed over: {} {}", name, file.exists ? "is empty" : "does not exist");
    return;
  }
  if (!file.exists) throw UserError("{} does not exist", name);
  context_.log().detailed("Opening file: {}", name);
  if (settings_.adds_result_files) context_.add_result_file(file.name.location);
  read_source({{name, file}, input_row, settings_.file_fields.row_for(file)});
}

void DocumentInput::read_source(Origin origin) {
  origin_ = std::make_shared<const Origin>(std::move(origin));
  read(origin_->source);
}

std::unique_ptr<ByteSource> DocumentInput::bytes_of(const Source& source) const {
  return source.file ? open_input(*source.file, context_.session()) : source_of(std::string(source.text));
}

void DocumentInput::require_holdable(const Source& source) {
  if (source.file && std::cmp_greater(source.file->size, max_held_bytes)) {
    throw UserError("{}: larger than the limit of {} MiB", source.name, max_held_bytes >> 20);
  }
}

void DocumentInput::set_text(std::size_t field, std::string_view text) {
  cell(field).kind = Cell::Kind::text;
  cell(field).text = text;
}

bool DocumentInput::end_record(std::int64_t position) {
  for (Extraction& field : fields_) {
    const Cell::Kind kind = std::exchange(field.cell.kind, Cell::Kind::null);
    if (kind == Cell::Kind::number && field.from_number) field.number_rows.push_back(places_.size());
    kind == Cell::Kind::null ? field.texts.push_null() : field.texts.push(field.texts.keep(field.cell.text));
    pending_bytes_ += field.cell.text.size();
    field.cell.text.clear();
  }
  places_.push_back({origin_, position});
  constexpr std::size_t most_pending_bytes = std::size_t{8} << 20;
  const bool reaches_limit = std::cmp_equal(written_ + places_.size(), settings_.limit);
  if (!reaches_limit && places_.size() < context_.batch_rows() && pending_bytes_ < most_pending_bytes) return true;
  flush();
  return wants_more();
}

void DocumentInput::restart_numbers(std::int64_t first) {
  flush();
  next_number_ = first;
}

ColumnPtr DocumentInput::Extraction::take_values(std::vector<RowError>& errors) {
  const ColumnPtr all = share(std::exchange(texts, Column(Type::string)));
  const Selection numbers = std::exchange(number_rows, {});
  if (numbers.empty()) return from_text(all, errors);
  if (numbers.size() == all->size()) return (*from_number)(all, errors);

  Selection as_text(all->size());
  std::iota(as_text.begin(), as_text.end(), 0);
  Selection as_number(all->size(), no_row);
  Selection merged = as_text;
  for (const std::uint32_t row : numbers) {
    std::swap(as_text[row], as_number[row]);
    merged[row] += all->size();
  }
  const ColumnPtr first = from_text(share(all->take(as_text)), errors);
  Column both(first->type());
  both.append(*first, 0, all->size());
  both.append(*(*from_number)(share(all->take(as_number)), errors), 0, all->size());
  return share(both.take(merged));
}

/// All columns of the pending records, with the row numbers still null.
Batch DocumentInput::assemble(const std::vector<Place>& places, std::vector<RowError>& errors) {
  Batch batch{places.size()};
  if (source_) {
    Selection rows(places.size());
    std::ranges::transform(places, rows.begin(), [](const Place& place) { return place.origin->input_row; });
    for (std::size_t column = 0; column < input_.columns.size(); ++column) {
      if (!settings_.removes_source || column != source_->column()) batch.add(input_[column].take(rows));
    }
  }
  const Layout& output = context_.output();
  batch.columns.resize(output.size());
  for (Extraction& field : fields_) batch.columns[field.column] = field.take_values(errors);
  for (std::size_t column = 0; column < output.size(); ++column) {
    if (batch.columns[column]) continue;
    Column values(output[column].type);
    for (const Place& place : places) {
      const Origin& origin = *place.origin;
      if (!origin.source.file || column == number_column_) {
        values.push_null();
      } else if (column == file_column_) {
        push_text(origin.source.name, values);
      } else {
        values.append(origin.description[column - description_column_], 0);
      }
    }
    batch.columns[column] = share(std::move(values));
  }
  return batch;
}

void DocumentInput::write(Batch batch) {
  for (Extraction& field : fields_) {
    if (field.repeater) batch.columns[field.column] = (*field.repeater)(batch.columns[field.column]);
  }
  if (number_column_) {
    Column numbers(Type::integer, batch.rows);
    for (std::int64_t& number : numbers.values<std::int64_t>()) number = next_number_++;
    batch.columns[*number_column_] = share(std::move(numbers));
  }
  written_ += batch.rows;
  context_.counters().input += static_cast<std::int64_t>(batch.rows);
  streams_->write(std::move(batch));
}

void DocumentInput::flush() {
  if (places_.empty()) return;
  is_flushing_ = true;
  pending_bytes_ = 0;
  const std::vector<Place> places = std::exchange(places_, {});
  std::vector<RowError> errors;
  const Batch batch = assemble(places, errors);
  errors = one_for_each_row(std::move(errors));

  std::vector<std::uint8_t> is_bad(batch.rows);
  for (const RowError& error : errors) is_bad[error.row] = 1;
  if (!errors.empty() && !context_.has_error_hop()) is_bad.resize(errors.front().row);
  write(errors.empty() ? batch : batch.take(rows_where(is_bad, false)));

  for (RowError& error : errors) {
    const Place& place = places[error.row];
    error.message =
        fmt::format("{}, {} {}: {}", place.origin->source.name, habits_.position, place.position, error.message);
    error.code = habits_.error_code;
    if (habits_.rejects_input_rows) error.row = place.origin->input_row;
    streams_->reject(habits_.rejects_input_rows ? input_ : batch, std::move(error));
  }
  is_flushing_ = false;
}

std::string decoded_text(std::unique_ptr<ByteSource> bytes, const std::string& encoding, std::string_view name) {
  TextSource source(std::move(bytes), encoding);
  std::string text = source.read_all(name, max_held_bytes);
  if (const auto bad = meta::find_invalid_utf8(text)) {
    throw UserError("{}, line {}: the bytes do not fit the encoding {}", name,
                    std::ranges::count(std::string_view(text).substr(0, *bad), '\n') + 1, source.encoding());
  }
  return text;
}

}  // namespace samovar::engine
