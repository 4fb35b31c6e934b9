#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"

namespace samovar::engine {
namespace {

struct NewField {
  std::string name;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Name", meta::Role::new_field, meta::Code{"target_field"}});
  }
};

struct Settings {
  std::string field;
  std::vector<NewField> new_fields;

  void declare(meta::Form& form) {
    form.text(field, {"field_name", "Field to flatten", meta::Role::field});
    form.list(new_fields, {"fields/field", "A new field for each row"});
  }
};

class Flattener final : public StreamStep {
 public:
  Flattener(const Settings& settings, StepContext& context)
      : column_(context.input().require(settings.field)),
        kept_(columns_but({column_}, context.input())),
        width_(settings.new_fields.size()),
        waiting_(context.input()) {
    if (width_ == 0) throw UserError("no new fields are given");
    context.output() = only(kept_, context.input());
    for (const NewField& listed : settings.new_fields) {
      Field field = context.input()[column_];
      field.name = listed.name;
      context.output().add(std::move(field));
    }
  }

  void run(Streams& streams) override {
    while (const auto batch = streams.read()) {
      waiting_.append(*batch, 0, batch->rows);
      if (waiting_.rows() < width_) continue;
      const Batch rows = waiting_.finish();
      const std::size_t used = rows.rows - rows.rows % width_;
      streams.write(flattened(rows, used));
      waiting_.append(rows, used, rows.rows);
    }
    const Batch rest = waiting_.finish();
    streams.write(flattened(rest, rest.rows));
  }

 private:
  /// Of the first `count` rows.
  Batch flattened(const Batch& batch, std::size_t count) const {
    Selection rows;
    for (std::size_t first = 0; first < count; first += width_) rows.push_back(std::min(first + width_, count) - 1);
    Batch result = only(kept_, batch).take(rows);
    for (std::size_t place = 0; place < width_; ++place) {
      for (std::size_t index = 0; index < rows.size(); ++index) {
        rows[index] = index * width_ + place < count ? index * width_ + place : no_row;
      }
      result.add(batch[column_].take(rows));
    }
    return result;
  }

  std::size_t column_;
  Columns kept_;
  std::size_t width_;
  BatchBuilder waiting_;
};

const StepRegistration<Flattener, Settings> registration({
    .id = "Flattener",
    .label = "Row flattener",
    .category = "Transform",
    .summary = "Puts the values that a field has in so many rows side by side. The other fields come from the last of "
               "those rows.",
});

const StepRegistration<Flattener, Settings> flatterner({
    .id = "Flatterner",
    .label = "Row flattener (older id)",
    .category = "Transform",
    .summary = "The same as Flattener.",
});

}  // namespace
}  // namespace samovar::engine
