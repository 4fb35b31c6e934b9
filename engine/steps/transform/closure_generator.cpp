#include "engine/runtime/step.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string parent_field;
  std::string child_field;
  std::string distance_field;
  bool zero_is_root = false;

  void declare(meta::Form& form) {
    form.text(parent_field, {"parent_id_field", "Field with the parent", meta::Role::field});
    form.text(child_field, {"child_id_field", "Field with the child", meta::Role::field});
    form.text(distance_field, {"distance_field", "Field for the distance", meta::Role::new_field});
    form.flag(zero_is_root, {"is_root_zero", "A parent of 0 is no parent"});
  }
};

class ClosureGenerator final : public StreamStep {
 public:
  ClosureGenerator(const Settings& settings, StepContext& context)
      : parent_column_(context.input().require(settings.parent_field)),
        child_column_(context.input().require(settings.child_field)),
        child_(context.input()[child_column_]),
        as_child_(context.input()[parent_column_], child_, context.value_options()),
        as_parent_(child_, context.input()[parent_column_], context.value_options()),
        batch_rows_(context.batch_rows()),
        index_({.type = child_.type}, context.value_options()),
        nodes_(child_.type) {
    number(share(Column::of_nulls(child_.type, 1)));
    if (settings.zero_is_root && is_numeric(child_.type)) number(share(Column(child_.type, 1)));
    roots_ = nodes_.size();
    context.output() = Layout({context.input()[parent_column_], child_});
    context.output().add(context.value_options().new_field(settings.distance_field, Type::integer, 10, 0));
  }

  void run(Streams& streams) override {
    Selection children;
    while (const auto batch = streams.read()) {
      const Selection parents = number(as_child_(batch->columns[parent_column_]));
      const Selection own = number(batch->columns[child_column_]);
      for (std::size_t row = 0; row < batch->rows; ++row) {
        if (parent_of_[own[row]] == no_row) children.push_back(own[row]);
        parent_of_[own[row]] = parents[row];
      }
    }
    for (const std::uint32_t child : children) {
      std::int64_t distance = 0;
      for (std::uint32_t node = child; node != no_row && (distance == 0 || node >= roots_); node = parent_of_[node]) {
        if (std::cmp_greater(distance, nodes_.size())) {
          throw UserError("field '{}': '{}' is its own ancestor", child_.name, describe_value(nodes_, node));
        }
        add(node, child, distance++, streams);
      }
    }
    write(streams);
  }

 private:
  Selection number(const ColumnPtr& values) {
    Selection numbers = index_.add(values);
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      if (numbers[row] == nodes_.size()) nodes_.append(*values, row);
    }
    parent_of_.resize(nodes_.size(), no_row);
    return numbers;
  }

  void add(std::uint32_t ancestor, std::uint32_t child, std::int64_t distance, Streams& streams) {
    ancestors_.push_back(ancestor);
    descendants_.push_back(child);
    distances_.push(distance);
    if (ancestors_.size() == batch_rows_) write(streams);
  }

  void write(Streams& streams) {
    Batch batch{ancestors_.size()};
    batch.columns.push_back(as_parent_(share(nodes_.take(std::exchange(ancestors_, {})))));
    batch.add(nodes_.take(std::exchange(descendants_, {})));
    batch.add(std::exchange(distances_, Column(Type::integer)));
    streams.write(std::move(batch));
  }

  std::size_t parent_column_;
  std::size_t child_column_;
  Field child_;
  Converter as_child_;
  Converter as_parent_;
  std::size_t batch_rows_;

  ValueIndex index_;
  Column nodes_;
  std::size_t roots_ = 0;  ///< So many of the first nodes stand for no parent.
  Selection parent_of_;

  Selection ancestors_;
  Selection descendants_;
  Column distances_{Type::integer};
};

const StepRegistration<ClosureGenerator, Settings> registration({
    .id = "ClosureGenerator",
    .label = "Closure generator",
    .category = "Transform",
    .summary = "Reads a tree as parents and children, and pairs each node with itself and with all its ancestors.",
});

}  // namespace
}  // namespace samovar::engine
