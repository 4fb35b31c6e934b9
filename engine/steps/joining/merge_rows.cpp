#include "engine/runtime/hop_rules.h"
#include "engine/runtime/variables.h"
#include "engine/steps/field_list.h"
#include "engine/steps/joining/sorted_input.h"
#include "engine/value/overlay.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string old_step;
  std::string new_step;
  std::vector<BareField> keys;
  std::vector<BareField> values;
  std::string flag_field;

  void declare(meta::Form& form) {
    form.text(old_step, {"reference", "Step with the old rows", meta::Role::info_step});
    form.text(new_step, {"compare", "Step with the new rows", meta::Role::info_step});
    form.list(keys, {"keys/key", "Keys", meta::Code{"key_field"}});
    form.list(values, {"values/value", "Fields to compare", meta::Code{"value_field"}});
    form.text(flag_field, {"flag_field", "Field for the flag", meta::Role::new_field});
  }

  SortedInput::Side side(const std::string& step) const {
    SortedInput::Side result{step};
    for (const BareField& key : keys) result.keys.push_back(key.name);
    return result;
  }
};

class MergeRows final : public StreamStep {
 public:
  MergeRows(const Settings& settings, StepContext& context)
      : inputs_(SortedInput::pair(settings.side(settings.old_step), settings.side(settings.new_step), context)),
        values_(context.value_options()),
        prefers_old_(context.variables().is_on("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL")) {
    if (settings.flag_field.empty()) throw UserError("the field for the flag has no name");
    const Layout& layout = old_.input.layout();
    if (const auto difference = layout_difference(layout, new_.input.layout(), true)) {
      throw MissingField("the rows of '{}' and '{}' cannot be compared: {}", settings.old_step, settings.new_step,
                         *difference);
    }
    for (const BareField& value : settings.values) {
      const std::size_t column = layout.require(value.name);
      values_.add(column, layout[column]);
    }
    context.output() = layout;
    context.output().add({settings.flag_field, Type::string});
  }

  void run(Streams& streams) override {
    while (true) {
      const bool has_old = has_row(old_, streams);
      const bool has_new = has_row(new_, streams);
      if (!has_old && !has_new) break;
      const int order = has_old && has_new ? old_.input.key().compare(new_.input.key()) : (has_old ? -1 : 1);
      if (order == 0) {
        const bool is_identical = old_.values() == new_.values();
        add(is_identical && prefers_old_ ? old_ : new_, is_identical ? "identical" : "changed");
      } else {
        Side& alone = order < 0 ? old_ : new_;
        add(alone, order < 0 ? "deleted" : "new");
        alone.was_alone = true;
      }
      if (order <= 0) old_.input.pass();
      if (order >= 0) new_.input.pass();
    }
    write(streams);
  }

 private:
  struct Side {
    SortedInput& input;
    ColumnPtr encoded_values;
    Selection rows;  ///< To be written; `no_row` where the other side's is.
    bool was_alone = false;

    std::string_view values() const { return encoded_values->values<std::string_view>()[input.row()]; }
  };

  bool has_row(Side& side, Streams& streams) {
    if (!side.input.is_used_up()) return true;
    if (side.input.has_ended()) return false;
    write(streams);
    if (!side.input.refill(streams)) return false;
    side.encoded_values = share(values_(side.input.batch()));
    return true;
  }

  void add(const Side& chosen, std::string_view flag) {
    for (Side* side : {&old_, &new_}) side->rows.push_back(side == &chosen ? side->input.row() : no_row);
    flags_.push(flag);
  }

  void write(Streams& streams) {
    // A pair that disorder has parted shows as one deleted row and one new.
    const auto& disorder = old_.input.disorder() ? old_.input.disorder() : new_.input.disorder();
    if (disorder && old_.was_alone && new_.was_alone) {
      throw UserError("{}, so the flags would be wrong; sort both inputs by their keys with Sort rows", *disorder);
    }
    Batch merged = new_.input.batch().take(std::exchange(new_.rows, {}));
    for (std::size_t column = 0; column < merged.columns.size(); ++column) {
      merged.columns[column] = overlaid(merged.columns[column], old_.input.batch()[column], old_.rows);
    }
    old_.rows.clear();
    merged.add(std::exchange(flags_, Column(Type::string)));
    streams.write(std::move(merged));
  }

  std::pair<SortedInput, SortedInput> inputs_;
  Side old_{inputs_.first};
  Side new_{inputs_.second};
  KeyEncoder values_;
  bool prefers_old_;
  Column flags_{Type::string};
};

const StepRegistration<MergeRows, Settings> registration({
    .id = "MergeRows",
    .label = "Merge rows (diff)",
    .category = "Joins",
    .summary = "Compares two inputs that are sorted by their keys, and flags each row as identical, changed, new or "
               "deleted.",
});

}  // namespace
}  // namespace samovar::engine
