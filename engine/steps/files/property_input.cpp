#include <algorithm>

#include "engine/files/text_source.h"
#include "engine/steps/files/document_input.h"
#include "engine/steps/files/property_files.h"

namespace samovar::engine {
namespace {

struct PropertyField : ExtractedField {
  bool is_value = false;

  void declare(meta::Form& form) {
    repeats = false;
    ExtractedField::declare(form);
    form.choice(is_value, {"column", "Part of the property"}, {{"key", false}, {"value", true}});
  }
};

struct Settings : DocumentSettings {
  bool is_ini = false;
  std::string encoding;
  std::string section;
  bool adds_section = false;
  std::string section_field;
  bool numbers_by_file = false;
  bool expands_values = false;
  std::vector<PropertyField> fields;

  void declare(meta::Form& form) {
    allows_no_files = false;
    adds_result_files = true;
    declare_rows(form);
    form.flag(numbers_by_file,
              {"resetrownumber", "Number the rows of each file from 0", meta::Code{"reset_rownumber"}});
    form.flag(from_field, {"filefield", "Take the file names from a field"});
    form.text(source_field, {"filename_Field", "Field with the file name", meta::Role::field});
    form.flag(adds_result_files, {"isaddresult", "Add the files to the result"});
    form.choice(is_ini, {"file_type", "Kind of file"},
                {{"property", false}, {"ini", true}, {"Properties file", false}, {"Ini file", true}});
    form.text(encoding, {"encoding", "Encoding"});
    form.text(section, {"section", "The one INI section to read"});
    form.flag(adds_section, {"ini_section", "Include the section's name"});
    form.text(section_field, {"ini_section_field", "Field for the section's name", meta::Role::new_field});
    form.flag(expands_values,
              {"resolvevaluevariable", "Replace variables in the values", meta::Code{"resolve_value_variable"}});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    file_fields.declare(form);
  }

  bool has_section_field() const { return adds_section && !section_field.empty(); }

  std::vector<ExtractedField> all_fields() const {
    std::vector<ExtractedField> all(fields.begin(), fields.end());
    if (has_section_field()) all.push_back({{.name = section_field, .length = 500}, false});
    return all;
  }
};

class PropertyInput final : public DocumentInput {
 public:
  PropertyInput(const Settings& settings, StepContext& context)
      : DocumentInput(settings, settings.all_fields(),
                      {.error_code = "PropertyInput001",
                       .file_name_length = 500,
                       .late_fields = settings.has_section_field() ? 1U : 0U},
                      context),
        settings_(settings),
        encoding_(effective_encoding(settings.encoding, context.variables())),
        section_(context.expand(settings.section)) {}

 private:
  std::vector<IniSection> sections_of(const Source& source) const {
    require_holdable(source);
    if (!settings_.is_ini) {
      // Not checked, since what is no UTF-8 is ISO 8859-1 in a properties file.
      const std::string text = meta::Recoder::is_utf8(encoding_)
                                   ? TextSource(bytes_of(source), encoding_).read_all(source.name, max_held_bytes)
                                   : decoded_text(bytes_of(source), encoding_, source.name);
      return {{"", PropertyList(meta::parse_properties(text, source.name))}};
    }
    std::vector<IniSection> sections = parse_ini(decoded_text(bytes_of(source), encoding_, source.name), source.name);
    if (!section_.empty()) std::erase_if(sections, [&](const IniSection& found) { return found.name != section_; });
    if (sections.empty()) throw UserError("{} has no section [{}]", source.name, section_);
    return sections;
  }

  void read(const Source& source) override {
    if (settings_.numbers_by_file) restart_numbers(0);
    const std::size_t fields = settings_.fields.size();
    for (const IniSection& section : sections_of(source)) {
      for (const meta::Property& property : section.properties.all()) {
        const std::string value = settings_.expands_values ? context().expand(property.value) : property.value;
        for (std::size_t field = 0; field < fields; ++field) {
          set_text(field, settings_.fields[field].is_value ? value : property.key);
        }
        if (settings_.has_section_field()) set_text(fields, context().expand(section.name));
        if (!end_record(property.line)) return;
      }
    }
  }

  const Settings& settings_;
  std::string encoding_;
  std::string section_;
};

const StepRegistration<PropertyInput, Settings> registration({
    .id = "PropertyInput",
    .label = "Property input",
    .category = "Input",
    .summary = "Makes a row of each key and value of Java properties files or INI files.",
});

}  // namespace
}  // namespace samovar::engine
