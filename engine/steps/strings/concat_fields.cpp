#include <array>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/text/line_format.h"
#include "engine/steps/text/output_field.h"

namespace samovar::engine {
namespace {

/// Tags, with their codes in a database repository.
constexpr auto file_settings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"format", ""},
    {"compression", ""},
    {"encoding", ""},
    {"fileNameInField", ""},
    {"fileNameField", ""},
    {"create_parent_folder", ""},
    {"file/do_not_open_new_file_init", ""},
    {"file/SpecifyFormat", ""},
    {"file/date_time_format", ""},
    {"file/add_to_result_filenames", ""},
    {"file/name", "file_name"},
    {"file/is_command", "file_is_command"},
    {"file/servlet_output", "file_servlet_output"},
    {"file/extention", "file_extention"},
    {"file/append", "file_append"},
    {"file/split", "file_add_stepnr"},
    {"file/haspartno", "file_add_partnr"},
    {"file/add_date", "file_add_date"},
    {"file/add_time", "file_add_time"},
    {"file/splitevery", "file_split"},
});

struct Settings {
  std::string target;
  int target_length = 0;
  bool removes_fields = false;
  std::string separator;
  std::string enclosure;
  bool forces_enclosure = false;
  bool never_encloses_unasked = true;
  bool pads = false;
  bool fast_dump = false;
  std::vector<OutputField> fields;

  void declare(meta::Form& form) {
    form.text(target, {"ConcatFields/targetFieldName", "New field", meta::Role::new_field,
                       meta::Code{"ConcatFieldstargetFieldName"}});
    form.integer(target_length, {"ConcatFields/targetFieldLength", "Its length; 0 is none",
                                 meta::Code{"ConcatFieldstargetFieldLength"}});
    form.flag(removes_fields, {"ConcatFields/removeSelectedFields", "Remove the fields that are joined",
                               meta::Code{"ConcatFieldsremoveSelectedFields"}});
    form.list(fields, {"fields/field", "Fields to join; with none, all", meta::Code{"field_"}});
    form.text(separator, {"separator", "Separator"});
    form.text(enclosure, {"enclosure", "Enclosure"});
    form.flag(never_encloses_unasked, {"enclosure_fix_disabled", "Leave values bare that hold the separator"});
    form.flag(forces_enclosure, {"enclosure_forced", "Enclose every String"});
    form.flag(pads, {"file/pad", "Pad fields", meta::Code{"file_pad"}});
    form.flag(fast_dump, {"file/fast_dump", "Ignore masks and lengths", meta::Code{"file_fast_dump"}});
    form.unsupported({"header", "A first row with the names"});
    form.unsupported({"footer", "A last row with the names"});
    form.unsupported({"endedLine", "A last row with a fixed text"});
    for (const auto& [path, code] : file_settings)
      form.ignored({path, "Left over from Text file output", meta::Code{code}});
  }

  /// A fast dump encloses either all values or none, and doubles no enclosure within them.
  std::string around_each(const StepContext& context) const {
    return fast_dump && forces_enclosure ? context.expand(enclosure) : "";
  }

  LineFormat::Style style(const StepContext& context) const {
    const std::string around = around_each(context);
    return {.separator = around + context.expand(separator) + around,
            .enclosure = fast_dump ? "" : context.expand(enclosure),
            .line_end = around,
            .encloses_strings = forces_enclosure && !pads,
            .encloses_when_needed = !never_encloses_unasked,
            .ignores_masks = fast_dump};
  }
};

class ConcatFields final : public BatchStep {
 public:
  ConcatFields(const Settings& settings, StepContext& context)
      : format_(settings.style(context), context.value_options()), start_(settings.around_each(context)) {
    if (settings.target.empty()) throw UserError("the new field has no name");
    const Layout& input = context.input();
    Columns joined;
    const auto join = [&](std::size_t column, const Field& field, const std::string& null_text) {
      if (field.type == Type::binary)
        decodings_.emplace_back(column, Converter::to_text(field, context.value_options()));
      format_.add(column, field.type == Type::binary ? Field{field.name, Type::string} : field, field.name, null_text,
                  !settings.fields.empty());
      joined.push_back(column);
    };
    for (const OutputField& listed : settings.fields) {
      const std::size_t column = input.require(listed.name);
      Field field = input[column];
      listed.restyle(field);
      join(column, field, listed.null_text);
    }
    for (std::size_t column = 0; settings.fields.empty() && column < input.size(); ++column) {
      join(column, input[column], "");
    }
    kept_ = columns_but(settings.removes_fields ? joined : Columns(), input);
    context.output() = only(kept_, input);
    context.output().add({settings.target, Type::string, settings.target_length > 0 ? settings.target_length : -1});
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch decoded = batch;
    for (const auto& [column, decode] : decodings_) decoded.columns[column] = decode(batch.columns[column]);
    const auto lines = std::make_shared<const PackedRows>(format_.lines(decoded));
    Column texts(Type::string, batch.rows);
    texts.hold(lines);
    const auto values = texts.values<std::string_view>();
    for (std::size_t row = 0; row < batch.rows; ++row) {
      values[row] = start_.empty() ? (*lines)[row] : texts.keep(std::string(start_).append((*lines)[row]));
    }
    Batch result = only(kept_, batch);
    result.add(std::move(texts));
    output.emit(std::move(result));
  }

 private:
  LineFormat format_;
  std::string start_;
  std::vector<std::pair<std::size_t, Converter>> decodings_;
  Columns kept_;
};

const StepRegistration<ConcatFields, Settings> registration({
    .id = "ConcatFields",
    .label = "Concat fields",
    .category = "Transform",
    .summary = "Joins fields into one String, written as Text file output would write a line.",
});

}  // namespace
}  // namespace samovar::engine
