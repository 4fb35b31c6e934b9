#include "engine/database/repeated_sql.h"

#include <algorithm>

namespace samovar::engine {

Lookup::Lookup(Database& database, RowStatement select, int limit)
    : database_(database), select_(std::move(select)), single_(select_.sql.whole()), limit_(limit) {}

Answer Lookup::ask(std::span<const SqlValue> operands) {
  std::vector<SqlValue> values;
  select_.add_values(operands, values);
  std::vector<TextRow> rows = database_.ask(single_, values, limit_);
  if (rows.empty()) return std::nullopt;
  return Found{std::move(rows.front()), rows.size() > 1};
}

void Lookup::look_ahead(const BoundRows& operands, const Selection& rows) {
  answer_of_row_.clear();
  if (rows.size() < 2 || (bulk_ && !*bulk_)) return;
  Selection answer_of_row(rows.back() + 1, no_row);
  std::unordered_map<std::string, std::uint32_t> distinct(rows.size());
  std::vector<SqlValue> values;
  for (const std::uint32_t row : rows) {
    const auto [known, is_new] =
        distinct.emplace(select_.fingerprint(operands.row(row)), static_cast<std::uint32_t>(distinct.size()));
    answer_of_row[row] = known->second;
    if (is_new) select_.add_values(operands.row(row), values);
  }
  if (!bulk_) bulk_ = database_.bulk_statement(select_.sql, types_of(std::span(values).first(single_.places())));
  if (!*bulk_) return;

  answers_.assign(distinct.size(), std::nullopt);
  const auto take = [&](std::size_t asked, std::span<const Cell> cells) {
    Answer& answer = answers_[asked];
    if (answer) {
      answer->has_more = true;
    } else {
      answer = Found{TextRow(cells.begin(), cells.end())};
    }
  };
  if (database_.try_together([&] { database_.in_bulk([&] { (*bulk_)->run(values, take); }); })) {
    answer_of_row_ = std::move(answer_of_row);
  }
}

const Answer* Lookup::ahead(std::size_t row) const {
  return row < answer_of_row_.size() && answer_of_row_[row] != no_row ? &answers_[answer_of_row_[row]] : nullptr;
}

WriteQueue::WriteQueue(Database& database, RowStatement write)
    : database_(database), write_(std::move(write)), single_(write_.sql.whole()) {}

SqlOutcome WriteQueue::write_now(std::span<const SqlValue> operands) {
  std::vector<SqlValue> values;
  write_.add_values(operands, values);
  return database_.execute(single_, values);
}

void WriteQueue::add(std::span<const SqlValue> operands) {
  write_.add_values(operands, values_);
  for (SqlValue& value : std::span(values_).last(single_.places())) {
    if (value.text) value.text = value.text->empty() ? "" : texts_.keep(*value.text);
  }
  ++rows_;
}

void WriteQueue::prepare() {
  const std::vector<Type> types = types_of(std::span(values_).first(single_.places()));
  if (write_.inserts_into) {
    inserts_ = database_.bulk_insert(*write_.inserts_into, types);
  } else {
    bulk_ = database_.bulk_statement(write_.sql, types);
  }
  is_prepared_ = true;
}

void WriteQueue::flush() {
  if (rows_ == 0) return;
  if (rows_ > 1 && !is_prepared_) prepare();
  if (rows_ > 1 && (inserts_ || bulk_)) {
    database_.in_bulk([&] { inserts_ ? inserts_->insert(values_) : bulk_->run(values_, {}); });
  } else {
    for (std::size_t row = 0; row < rows_; ++row) {
      database_.execute(single_, std::span(values_).subspan(row * single_.places(), single_.places()));
    }
  }
  clear();
}

void WriteQueue::clear() {
  values_.clear();
  rows_ = 0;
  texts_ = Column(Type::binary);
}

std::vector<Type> types_of(std::span<const SqlValue> values) {
  std::vector<Type> types(values.size());
  std::ranges::transform(values, types.begin(), &SqlValue::type);
  return types;
}

}  // namespace samovar::engine
