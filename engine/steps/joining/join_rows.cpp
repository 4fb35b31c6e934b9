#include <algorithm>
#include <deque>
#include <variant>

#include "engine/files/spill_file.h"
#include "engine/runtime/memory_budget.h"
#include "engine/runtime/session.h"
#include "engine/runtime/step.h"
#include "engine/steps/condition.h"
#include "engine/value/packed_rows.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

/// Kettle's cache size and folder are left out: the session's memory budget decides when to spill.
struct Settings {
  std::string main_step;
  const meta::Element* condition = nullptr;

  void declare(meta::Form& form) {
    form.text(main_step, {"main", "Main step, whose rows are not held; with none, the first"});
    form.tree(condition, {"compare/condition", "Condition", meta::Code{"id_condition"}});
    form.ignored({"directory", "Folder for temporary files"});
    form.ignored({"prefix", "Start of their names"});
    form.ignored({"cache_size", "Rows to keep in memory"});
  }

  bool has_condition() const {
    return condition != nullptr &&
           (!condition->text_at("leftvalue").empty() || condition->find("conditions/condition") != nullptr);
  }
};

/// The rows of one input, to be read again and again: in memory while the budget lasts, then on disk.
class Table {
 public:
  Table(Input input, const StepContext& context)
      : input_(input), layout_(context.input(input)), memory_(context.session().memory()) {}

  void fill(Streams& streams, std::size_t block_rows) {
    BatchBuilder rows(layout_);
    while (const auto batch = streams.read(input_)) {
      rows.append(*batch, 0, batch->rows);
      if (rows.rows() >= block_rows) keep(rows.finish());
    }
    if (rows.rows() > 0) keep(rows.finish());
  }

  std::size_t blocks() const { return blocks_.size(); }
  Batch block(std::size_t index) const {
    if (const auto* extent = std::get_if<SpillFile::Extent>(&blocks_[index]))
      return unpack(layout_, spill_.read(*extent));
    return std::get<Batch>(blocks_[index]);
  }

 private:
  void keep(Batch rows) {
    // Columns double as they grow, and cost something even when they are short.
    constexpr std::size_t column_bytes = 1024;
    if (memory_.try_add(2 * rows.bytes() + column_bytes * rows.columns.size())) {
      blocks_.emplace_back(std::move(rows));
    } else {
      blocks_.emplace_back(spill_.append(pack(rows).bytes));
    }
  }

  Input input_;
  const Layout& layout_;
  MemoryBudget::Share memory_;
  SpillFile spill_;
  std::vector<std::variant<Batch, SpillFile::Extent>> blocks_;
};

class JoinRows final : public StreamStep {
 public:
  JoinRows(const Settings& settings, StepContext& context) : context_(context) {
    std::vector<StepContext::Source> sources = context.sources();
    const auto main = std::ranges::find(sources, meta::name_key(settings.main_step),
                                        [](const StepContext::Source& source) { return meta::name_key(source.step); });
    if (main != sources.end()) std::iter_swap(sources.begin(), main);
    context.output() = {};
    for (const StepContext::Source& source : sources) {
      for (const Field& field : context.input(source.input)) context.output().add(field);
      if (&source == &sources.front()) {
        main_ = source.input;
      } else {
        tables_.emplace_back(source.input, context);
      }
    }
    if (settings.has_condition()) condition_.emplace(*settings.condition, context.output(), context.value_options());
  }

  void run(Streams& streams) override {
    for (Table& table : tables_) table.fill(streams, context_.batch_rows());
    while (const auto batch = streams.read(main_)) join(*batch, 0, streams);
  }

 private:
  /// `left` has the fields of the main step and of the tables before `table`.
  void join(const Batch& left, std::size_t table, Streams& streams) {
    if (table == tables_.size()) return write(left, streams);
    const Table& right = tables_[table];
    if (right.blocks() == 1) return multiply(left, right.block(0), table, streams);
    for (std::size_t row = 0; row < left.rows && right.blocks() > 0; ++row) {
      const Batch one = left.slice(row, row + 1);
      for (std::size_t block = 0; block < right.blocks(); ++block) multiply(one, right.block(block), table, streams);
    }
  }

  void multiply(const Batch& left, const Batch& right, std::size_t table, Streams& streams) {
    const std::size_t at_once = std::max<std::size_t>(context_.batch_rows() / right.rows, 1);
    for (std::size_t first = 0; first < left.rows; first += at_once) {
      Selection left_rows;
      Selection right_rows;
      for (std::size_t row = first; row < std::min(first + at_once, left.rows); ++row) {
        left_rows.insert(left_rows.end(), right.rows, row);
        for (std::uint32_t other = 0; other < right.rows; ++other) right_rows.push_back(other);
      }
      Batch product = right.rows == 1 && left_rows.size() == left.rows ? left : left.take(left_rows);
      product.add(right_rows.size() == right.rows ? right : right.take(right_rows));
      join(product, table + 1, streams);
    }
  }

  void write(const Batch& rows, Streams& streams) const {
    if (!condition_) return streams.write(rows);
    // No row may meet the condition for a long time.
    if (context_.stop_token().stop_requested()) streams.flush();
    std::vector<RowError> errors;
    const Condition::Mask matches = (*condition_)(rows, errors);
    if (!errors.empty()) {
      const RowError& first = *std::ranges::min_element(errors, {}, &RowError::row);
      throw UserError("field '{}': {}", first.field, first.message);
    }
    streams.write(rows.take(rows_where(matches, true)));
  }

  StepContext& context_;
  Input main_;
  std::deque<Table> tables_;
  std::optional<Condition> condition_;
};

const StepRegistration<JoinRows, Settings> registration({
    .id = "JoinRows",
    .label = "Join rows (cartesian product)",
    .category = "Joins",
    .summary = "Combines each row of the main step with every row of the other inputs, or with those that meet a "
               "condition.",
});

}  // namespace
}  // namespace samovar::engine
