#include "engine/steps/spreadsheets/cell_column.h"

#include "engine/value/calendar.h"

namespace samovar::engine::sheets {

CellColumn::CellColumn(Field field, bool is_strict, const ValueOptions& options)
    : field_(std::move(field)), is_strict_(is_strict), options_(options) {
  for (const Type type : kind_types) cells_.emplace_back(type);
}

void CellColumn::add(std::size_t row, const Cell& cell, Epoch epoch) {
  if (cell.kind == Cell::Kind::error && is_strict_) fault(row, fmt::format("the cell holds {}", cell.text));
  if (cell.kind > Cell::Kind::boolean || (cell.kind == Cell::Kind::text && cell.text.empty())) return;
  places_.resize(row + 1);
  if (cell.kind == Cell::Kind::number && wants_time() && !is_strict_) {
    add_number_as_time(row, cell.number, epoch);
    return;
  }
  Column& column = place(row, cell.kind);
  switch (cell.kind) {
    case Cell::Kind::text: column.push(column.keep(cell.text)); break;
    case Cell::Kind::number: column.push(cell.number); break;
    case Cell::Kind::date: column.push(instant_of(cell.clock)); break;
    default: column.push(static_cast<std::uint8_t>(cell.number));
  }
  if (!is_strict_ || fits_strictly(cell.kind)) return;
  fault(row, fmt::format("'{}' is a {} cell, and strict types ask for {}", describe_value(column, column.size() - 1),
                         name_of(column.type()), name_of(field_.type)));
}

ColumnPtr CellColumn::finish(std::size_t rows, std::vector<RowError>& errors) {
  errors.insert(errors.end(), faults_.begin(), faults_.end());
  faults_.clear();
  Column all(field_.type);
  std::array<std::size_t, kind_types.size()> starts{};
  for (std::size_t kind = 0; kind < kind_types.size(); ++kind) {
    starts[kind] = all.size();
    if (rows_[kind].empty()) continue;
    std::vector<RowError> failures;
    const ColumnPtr values = converter(kind)(share(std::exchange(cells_[kind], Column(kind_types[kind]))), failures);
    all.append(*values, 0, values->size());
    for (const RowError& failure : failures) errors.push_back({rows_[kind][failure.row], field_.name, failure.message});
    rows_[kind].clear();
  }
  Selection chosen(rows, no_row);
  for (std::size_t row = 0; row < places_.size(); ++row) {
    if (places_[row]) chosen[row] = starts[places_[row]->first] + places_[row]->second;
  }
  places_.clear();
  return share(all.take(chosen));
}

bool CellColumn::fits_strictly(Cell::Kind kind) const {
  if (field_.type == Type::string) return true;
  switch (kind) {
    case Cell::Kind::number: return is_numeric(field_.type);
    case Cell::Kind::date: return wants_time();
    case Cell::Kind::boolean: return field_.type == Type::boolean;
    default: return field_.type == Type::big_number || field_.type == Type::timestamp || field_.type == Type::binary;
  }
}

void CellColumn::add_number_as_time(std::size_t row, double number, Epoch epoch) {
  if (!field_.mask.empty() && field_.mask.find_first_not_of("yMdDHmsS") == std::string::npos) {
    Column& texts = place(row, Cell::Kind::text);
    texts.push(texts.keep(fmt::format("{:0{}}", number, field_.mask.size())));
  } else if (const auto clock = epoch.clock_of(number)) {
    place(row, Cell::Kind::date).push(instant_of(*clock));
  } else {
    fault(row, fmt::format("the number '{}' is not a date", number));
  }
}

std::int64_t CellColumn::instant_of(std::int64_t clock) const {
  return zone_.to_utc(floor_divide(clock, 1000)) * 1000 + floor_modulo(clock, 1000);
}

Column& CellColumn::place(std::size_t row, Cell::Kind of_kind) {
  const auto kind = static_cast<std::size_t>(of_kind);
  places_[row] = {kind, rows_[kind].size()};
  rows_[kind].push_back(row);
  return cells_[kind];
}

const Converter& CellColumn::converter(std::size_t kind) {
  if (converters_[kind]) return *converters_[kind];
  if (kind_types[kind] == Type::string) return converters_[kind].emplace(Converter::from_text(field_, options_));
  Field from = field_;
  from.type = kind_types[kind];
  from.length = from.precision = -1;
  return converters_[kind].emplace(from, field_, options_);
}

}  // namespace samovar::engine::sheets
