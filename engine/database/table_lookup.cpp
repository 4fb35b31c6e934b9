#include "engine/database/table_lookup.h"

#include <algorithm>

#include "engine/database/script.h"
#include "engine/value/key_index.h"
#include "engine/value/ordering.h"

namespace samovar::engine {

/// A table in memory. Its rows are grouped by the keys that must be equal, and sorted within a group by the first other
/// key. A tree over that order knows the bounds of the other keys, so a range is found without trying each row.
class LoadedTable {
 public:
  /// `rows` has a column for each key, and then the values.
  LoadedTable(const Batch& rows, const Layout& layout, std::span<const Key> keys, const ValueOptions& options)
      : options_(options), encode_operands_(options), values_{rows.rows} {
    values_.columns.assign(rows.columns.begin() + std::ssize(keys), rows.columns.end());
    KeyEncoder encode_columns(options);
    for (std::size_t index = 0; index < keys.size(); ++index) {
      const Key& key = keys[index];
      if (key.is_equality()) {
        encode_columns.add(index, layout[index]);
        encode_operands_.add(key.slot, layout[index]);
      } else {
        tests_.push_back({key, share(encoded(rows, index))});
        takes_last_ = takes_last_ && key.comparator == Comparator::is_null;
      }
    }
    const Selection group = groups_.add(encode_columns(rows));
    order_.resize(rows.rows);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(
        order_, {}, [&](std::uint32_t row) { return std::pair(group[row], tests_.empty() ? Text() : value(0, row)); });
    group_starts_.resize(groups_.size() + 1);
    for (const std::uint32_t number : group) ++group_starts_[number + 1];
    std::partial_sum(group_starts_.begin(), group_starts_.end(), group_starts_.begin());
    if (!tests_.empty() && rows.rows > 0) build({1, 0, rows.rows});
  }

  const Batch& values() const { return values_; }

  /// For each row of operands, a row of `values` or `no_row`.
  Selection find(const Batch& operands) const {
    Selection found = groups_.find(encode_operands_(operands));
    std::vector<Column> bounds;
    for (const Test& test : tests_) {
      if (!test.key.has_operand()) continue;
      bounds.push_back(encoded(operands, test.key.slot));
      if (test.key.comparator == Comparator::between) bounds.push_back(encoded(operands, test.key.upper_slot));
    }
    Search search{std::vector<Text>(bounds.size())};
    for (std::size_t row = 0; row < found.size(); ++row) {
      if (found[row] == no_row) continue;
      search.begin = group_starts_[found[row]];
      search.end = group_starts_[found[row] + 1];
      search.best = tests_.empty() ? rank(order_[search.end - 1]) : no_row;
      std::ranges::transform(bounds, search.operands.begin(),
                             [&](const Column& each) { return each.values<Text>()[row]; });
      if (!tests_.empty()) descend({1, 0, order_.size()}, search);
      found[row] = search.best == no_row ? no_row : rank(search.best);
    }
    return found;
  }

 private:
  using Text = std::string_view;
  static constexpr std::size_t leaf_rows = 16;

  struct Test {
    Key key;
    ColumnPtr column;
  };
  struct Range {
    Text lowest;
    Text highest;
  };
  /// Numbered as in a heap, with its places in `order_`.
  struct Node {
    bool is_leaf() const { return end - begin <= leaf_rows; }
    Node left() const { return {2 * number, begin, std::midpoint(begin, end)}; }
    Node right() const { return {2 * number + 1, std::midpoint(begin, end), end}; }

    std::size_t number = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
  };
  struct Search {
    std::vector<Text> operands;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::uint32_t best = no_row;  ///< A rank.
  };

  /// Bytes that are ordered as the values are. Those of a null are one zero.
  Column encoded(const Batch& batch, std::size_t column) const {
    KeyEncoder encode(options_);
    encode.add(column, {});
    return encode(batch);
  }

  Text value(std::size_t test, std::uint32_t row) const { return tests_[test].column->values<Text>()[row]; }
  /// Of the rows that match, the one of the lowest rank counts. It is its own inverse.
  std::uint32_t rank(std::uint32_t row) const {
    return takes_last_ ? static_cast<std::uint32_t>(order_.size()) - 1 - row : row;
  }

  void build(const Node& node) {
    if (best_.size() <= node.number) {
      best_.resize(2 * node.number);
      ranges_.resize(best_.size() * tests_.size());
    }
    const auto rows = std::span(order_).subspan(node.begin, node.end - node.begin);
    best_[node.number] = rank(std::ranges::min(rows, {}, [&](std::uint32_t row) { return rank(row); }));
    for (std::size_t test = 0; test < tests_.size(); ++test) {
      const auto [low, high] = std::ranges::minmax(rows, {}, [&](std::uint32_t row) { return value(test, row); });
      ranges_[node.number * tests_.size() + test] = {value(test, low), value(test, high)};
    }
    if (node.is_leaf()) return;
    build(node.left());
    build(node.right());
  }

  /// Whether any value of the range may pass. Moves past the operands that the test takes.
  static bool may_pass(Comparator comparator, Range range, const Text*& operand) {
    constexpr Text null("\0", 1);
    if (comparator == Comparator::is_null) return range.lowest == null;
    if (comparator == Comparator::is_not_null) return range.highest != null;
    const Text bound = *operand++;
    switch (comparator) {
      case Comparator::unequal: return range.lowest != bound || range.highest != bound;
      case Comparator::less: return range.lowest < bound;
      case Comparator::greater: return range.highest > bound;
      case Comparator::at_least: return range.highest >= bound;
      case Comparator::between: return range.lowest <= *operand++ && range.highest >= bound;
      default: return range.lowest <= bound;
    }
  }

  template <typename RangeOf>
  bool may_match(const Search& search, const RangeOf& range_of) const {
    const Text* operand = search.operands.data();
    for (std::size_t test = 0; test < tests_.size(); ++test) {
      if (!may_pass(tests_[test].key.comparator, range_of(test), operand)) return false;
    }
    return true;
  }

  void descend(const Node& node, Search& search) const {
    if (node.end <= search.begin || node.begin >= search.end || best_[node.number] >= search.best) return;
    if (!may_match(search, [&](std::size_t test) { return ranges_[node.number * tests_.size() + test]; })) return;
    if (!node.is_leaf()) {
      const bool is_left_first = best_[node.left().number] < best_[node.right().number];
      descend(is_left_first ? node.left() : node.right(), search);
      descend(is_left_first ? node.right() : node.left(), search);
      return;
    }
    for (std::size_t place = std::max(node.begin, search.begin); place < std::min(node.end, search.end); ++place) {
      const std::uint32_t row = order_[place];
      const auto own = [&](std::size_t test) { return Range{value(test, row), value(test, row)}; };
      if (rank(row) < search.best && may_match(search, own)) search.best = rank(row);
    }
  }

  const ValueOptions& options_;
  KeyEncoder encode_operands_;
  Batch values_;
  std::vector<Test> tests_;
  bool takes_last_ = true;
  KeyIndex groups_;
  Selection order_;
  std::vector<std::size_t> group_starts_;
  Selection best_;             ///< By node: the lowest rank below it.
  std::vector<Range> ranges_;  ///< By node and test.
};

TableLookup::TableLookup(Database& database, Plan plan, const Operands& operands, const StepContext& context)
    : database_(database),
      plan_(std::move(plan)),
      operands_(operands),
      context_(context),
      lookup_(database,
              RowStatement::select(database.sql(), plan_.table, plan_.columns, plan_.keys, plan_.order_by,
                                   plan_.refuses_several ? 2 : 1),
              plan_.refuses_several ? 2 : 1),
      cache_(plan_.most_answers) {}

TableLookup::~TableLookup() = default;

TableLookup::Result TableLookup::find(const Batch& input) {
  Result result{.found = std::vector<std::uint8_t>(input.rows)};
  try {
    plan_.memory == Memory::table ? find_loaded(input, result) : ask_server(input, result);
  } catch (const SqlError& error) {
    throw UserError("table {}: {}", plan_.table, error.what());
  }
  result.errors = one_for_each_row(std::move(result.errors));
  return result;
}

void TableLookup::load(Result& result) {
  std::vector<std::string> columns;
  std::vector<Field> fields;
  for (const Key& key : plan_.keys) {
    columns.push_back(key.column);
    fields.push_back({key.column, key.has_operand() ? operands_.layout()[key.slot].type : Type::string});
  }
  columns.insert(columns.end(), plan_.columns.begin(), plan_.columns.end());
  fields.insert(fields.end(), plan_.fields.begin(), plan_.fields.end());
  const Layout layout(std::move(fields));
  const std::string sql = fmt::format("SELECT {} FROM {}{}{}", comma_list(spelled(database_.sql(), columns)),
                                      plan_.table, plan_.order_by.empty() ? "" : " ORDER BY ", plan_.order_by);
  BatchBuilder rows(layout);
  for (Query query(database_, plain_statement(sql)); const auto batch = query.next(layout, context_.batch_rows());) {
    rows.append(*batch, 0, batch->rows);
  }
  result.rows_read = static_cast<std::int64_t>(rows.rows());
  loaded_ = std::make_unique<LoadedTable>(rows.finish(), layout, plan_.keys, context_.value_options());
}

void TableLookup::find_loaded(const Batch& input, Result& result) {
  if (!loaded_) load(result);
  const Selection rows = loaded_->find(operands_.columns(input, result.errors));
  std::ranges::transform(rows, result.found.begin(), [](std::uint32_t row) { return row != no_row; });
  result.values = loaded_->values().take(rows);
}

void TableLookup::ask_server(const Batch& input, Result& result) {
  const BoundRows bound = operands_.bind(input, database_, result.errors);
  std::vector<bool> is_faulty(input.rows);
  for (const RowError& error : result.errors) is_faulty[error.row] = true;
  Selection unknown;
  for (std::uint32_t row = 0; row < input.rows; ++row) {
    const bool is_known =
        plan_.memory == Memory::answers && cache_.find(lookup_.statement().fingerprint(bound.row(row))) != nullptr;
    if (!is_known && !is_faulty[row]) unknown.push_back(row);
  }
  lookup_.look_ahead(bound, unknown);

  BatchBuilder values(plan_.fields);
  for (std::size_t row = 0; row < input.rows; ++row) {
    // After a row that ends the run, the server is spared the rest.
    const bool is_spared = !context_.has_error_hop() && !result.errors.empty() && result.errors.back().row < row;
    const Answer answer = is_faulty[row] || is_spared ? std::nullopt : answer_for(bound, row, result);
    result.found[row] = static_cast<std::uint8_t>(answer.has_value());
    for (std::size_t column = 0; column < plan_.fields.size(); ++column) {
      database_.values().push(answer ? Cell(answer->cells[column]) : std::nullopt, plan_.fields[column],
                              values[column]);
    }
    values.end_row();
  }
  result.values = values.finish();
}

Answer TableLookup::answer_for(const BoundRows& bound, std::size_t row, Result& result) {
  const bool remembers = plan_.memory == Memory::answers;
  const std::string key = remembers ? lookup_.statement().fingerprint(bound.row(row)) : "";
  if (const Answer* known = remembers ? cache_.find(key) : nullptr) return *known;
  Answer answer;
  std::optional<std::string> refusal;
  if (const Answer* ahead = lookup_.ahead(row)) {
    answer = *ahead;
  } else {
    refusal = database_.attempt([&] { answer = lookup_.ask(bound.row(row)); });
  }
  if (answer && answer->has_more && plan_.refuses_several) refusal = "only one row may match, and several do";
  if (refusal) {
    result.errors.push_back({row, "", fmt::format("table {}: {}", plan_.table, *refusal)});
    return std::nullopt;
  }
  ++result.lookups;
  if (answer) ++result.rows_read;
  if (remembers) cache_.add(key, answer);
  return answer;
}

}  // namespace samovar::engine
