#include <algorithm>

#include "engine/steps/field_settings.h"
#include "engine/steps/input/field_source.h"
#include "engine/text/measures.h"

namespace samovar::engine {
namespace {

struct Item : FieldSettings {
  std::string text;

  void declare(meta::Form& form) {
    FieldSettings::declare(form);
    form.text(text, {"variable", "Text with variables, such as ${HOME}"});
  }
};

struct Settings {
  std::vector<Item> items;

  void declare(meta::Form& form) { form.list(items, {"fields/field", "Fields", meta::Code{"field_"}}); }
};

class GetVariable {
 public:
  GetVariable(const Settings& settings, StepContext& context) {
    int longest = -1;
    for (const Item& item : settings.items) {
      if (!item.text.empty()) longest = std::max(longest, static_cast<int>(java_length(context.expand(item.text))));
    }
    for (const Item& item : settings.items) {
      Field field = item.field();
      if (field.type == Type::none) field.type = Type::string;
      if (field.length < 0) field.length = longest;
      const std::string text = context.expand(item.text);
      try {
        // An empty variable is an empty String, which unlike a null is padded in a file.
        const bool is_empty = field.type == Type::string && text.empty() && !item.text.empty();
        values_.push_back(is_empty ? share(Column(Type::string, 1))
                                   : parse_constant(text, field, context.value_options()));
      } catch (const UserError& error) {
        if (!context.has_input()) throw;
        if (fault_.empty()) fault_ = error.what();
      }
      context.output().add(std::move(field));
    }
  }

  void add_to(Batch& batch) const {
    if (!fault_.empty()) throw UserError("{}", fault_);
    for (const ColumnPtr& value : values_) batch.add(value->repeat(0, batch.rows));
  }

 private:
  std::vector<ColumnPtr> values_;
  std::string fault_;  ///< A value that does not fit is no fault on a branch that gets no rows.
};

const FieldSourceRegistration<GetVariable, Settings> registration({
    .id = "GetVariable",
    .label = "Get variables",
    .category = "Job",
    .summary = "Adds the values of variables to each row or, with no input, makes one row of them.",
});

}  // namespace
}  // namespace samovar::engine
