#include <array>

#include "engine/files/input_file.h"
#include "engine/files/text_source.h"
#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/xml/xml_tree.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

/// The fields that the step can add, in their order.
enum class Part { file, row, code, event, line, id, parent_id, level, path, parent_path, name, value };

struct PartSetting {
  meta::About flag;
  meta::About name;
  std::string_view default_name;
  Type type;
  int length;  ///< 0 where the step's setting gives it.
};

constexpr meta::Role added = meta::Role::new_field;
constexpr auto part_settings = std::to_array<PartSetting>({
    {{"includeFilenameField", "Include the file name"},
     {"filenameField", "Field for the file name", added},
     "xml_filename",
     Type::string,
     256},
    {{"includeRowNumberField", "Number the rows of each document"},
     {"rowNumberField", "Row number field", added},
     "xml_row_number",
     Type::integer,
     10},
    {{"includeDataTypeNumericField", "Include the event's code"},
     {"dataTypeNumericField", "Field for the event's code", added},
     "xml_data_type_numeric",
     Type::integer,
     10},
    {{"includeDataTypeDescriptionField", "Include the event's name"},
     {"dataTypeDescriptionField", "Field for the event's name", added},
     "xml_data_type_description",
     Type::string,
     25},
    {{"includeXmlLocationLineField", "Include the line"},
     {"xmlLocationLineField", "Field for the line", added},
     "xml_location_line",
     Type::integer,
     10},
    {{"includeXmlElementIDField", "Include the element's number"},
     {"xmlElementIDField", "Field for the element's number", added},
     "xml_element_id",
     Type::integer,
     10},
    {{"includeXmlParentElementIDField", "Include the parent's number"},
     {"xmlParentElementIDField", "Field for the parent's number", added},
     "xml_parent_element_id",
     Type::integer,
     10},
    {{"includeXmlElementLevelField", "Include the depth"},
     {"xmlElementLevelField", "Field for the depth", added},
     "xml_element_level",
     Type::integer,
     10},
    {{"includeXmlPathField", "Include the path"},
     {"xmlPathField", "Field for the path", added},
     "xml_path",
     Type::string,
     1024},
    {{"includeXmlParentPathField", "Include the parent's path"},
     {"xmlParentPathField", "Field for the parent's path", added},
     "xml_parent_path",
     Type::string,
     1024},
    {{"includeXmlDataNameField", "Include the name"},
     {"xmlDataNameField", "Field for the name", added},
     "xml_data_name",
     Type::string,
     0},
    {{"includeXmlDataValueField", "Include the value"},
     {"xmlDataValueField", "Field for the value", added},
     "xml_data_value",
     Type::string,
     0},
});

struct Settings {
  std::string file;
  bool from_field = false;
  std::string source_field;
  bool adds_result_files = false;
  std::string encoding;
  std::string skipped_rows;
  std::string limit;
  std::string text_length;
  bool shows_namespaces = false;
  bool trims = false;
  std::array<bool, part_settings.size()> included{};
  std::array<std::string, part_settings.size()> names;

  void declare(meta::Form& form) {
    form.text(file, {"filename", "File, or the field that names the files", meta::Role::file_read});
    form.flag(from_field, {"sourceFromInput", "Take the documents from a field"});
    form.text(source_field, {"sourceFieldName", "Field with the document", meta::Role::field});
    form.flag(adds_result_files, {"addResultFile", "Add the files to the result"});
    form.ignored({"xmlLocationColumnField", "Field for the column in the file"});
    form.text(encoding, {"encoding", "Encoding; with UTF-8, the one that the file declares"});
    form.text(skipped_rows, {"nrRowsToSkip", "Rows to pass over in each document"});
    form.text(limit, {"rowLimit", "Number of the last row to read"});
    form.text(text_length, {"defaultStringLen", "Length of the fields for name and value"});
    form.flag(shows_namespaces, {"enableNamespaces", "Show prefixes and namespace declarations"});
    form.flag(trims, {"enableTrim", "Trim texts, and leave out blank ones"});
    for (std::size_t part = 0; part < part_settings.size(); ++part) {
      names[part] = part_settings[part].default_name;
      form.flag(included[part], part_settings[part].flag);
      form.text(names[part], part_settings[part].name);
    }
    form.unsupported({"includeXmlLocationColumnField", "Include the column"});
  }
};

/// With the codes of Java's streaming API.
struct Event {
  std::int64_t code;
  std::string_view name;
};
constexpr Event element_start{1, "START_ELEMENT"};
constexpr Event element_end{2, "END_ELEMENT"};
constexpr Event text_event{4, "CHARACTERS"};
constexpr Event document_start{7, "START_DOCUMENT"};
constexpr Event document_end{8, "END_DOCUMENT"};
constexpr Event attribute_event{10, "ATTRIBUTE"};
constexpr Event cdata_event{12, "CDATA"};
constexpr Event namespace_event{13, "NAMESPACE"};

class XmlInputStream final : public StreamStep, xml::Listener {
 public:
  XmlInputStream(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        file_(context.expand(settings.file)),
        encoding_(context.expand(settings.encoding)),
        skipped_rows_(whole_number_or(0, settings.skipped_rows, context)),
        limit_(whole_number_or(0, settings.limit, context)) {
    if (settings.from_field) {
      source_.emplace(settings.source_field, context);
    } else if (file_.empty()) {
      throw CannotStart("no file name is given");
    } else if (context.input().find(file_)) {
      source_.emplace(file_, context);
    } else {
      context.output() = {};
    }
    const auto text_length = static_cast<int>(whole_number_or(1024, settings.text_length, context));
    for (std::size_t part = 0; part < part_settings.size(); ++part) {
      if (!settings.included[part]) continue;
      const PartSetting& about = part_settings[part];
      parts_.push_back(static_cast<Part>(part));
      context.output().add(context.value_options().new_field(context.expand(settings.names[part]), about.type,
                                                             about.length > 0 ? about.length : text_length));
    }
  }

  void run(Streams& streams) override {
    streams_ = &streams;
    if (!source_) {
      // A step before this one may be there to make the file.
      while (context_.has_input() && streams.read()) continue;
      read_file(file_);
      return;
    }
    for (std::size_t rows_read = 0; const auto batch = streams.read();) {
      input_ = *batch;
      const ColumnPtr texts = (*source_)(input_);
      for (input_row_ = 0; input_row_ < input_.rows; ++input_row_) {
        const std::string text(text_in(texts, input_row_));
        settings_.from_field ? read(*source_of(text), fmt::format("the document in row {}", ++rows_read), true)
                             : read_file(text);
        if (next() == Next::stop) return;
      }
    }
  }

 private:
  struct Level {
    std::int64_t id = 0;
    std::string name;
    std::size_t path_size = 0;
  };

  void read_file(const std::string& name) {
    const FileName file = FileName::parse(file_ = name, context_.variables());
    std::unique_ptr<ByteSource> bytes = open_input(file, context_.session());
    if (settings_.adds_result_files) context_.add_result_file(file.location);
    const bool decodes = !meta::Recoder::is_utf8(encoding_);
    if (decodes) bytes = std::make_unique<TextSource>(std::move(bytes), encoding_);
    read(*bytes, file.shown(), decodes);
  }

  void read(ByteSource& bytes, std::string_view name, bool is_decoded) {
    levels_.assign(1, {});
    rows_ = elements_ = 0;
    line_ = 1;
    write(document_start);
    if (xml::parse(bytes, {name, is_decoded, true, this})) write(document_end);
  }

  bool is_at_limit() const { return limit_ > 0 && rows_ >= limit_; }
  Next next() const { return is_at_limit() || context_.stop_token().stop_requested() ? Next::stop : Next::go_on; }

  std::string name_of(const xmlNs* space, const xmlChar* name) const {
    return xml::full_name(settings_.shows_namespaces ? space : nullptr, name);
  }

  Next started(xmlNode& element, int line) override {
    if (levels_.size() > 1) write_texts(*element.parent, &element);
    line_ = line;
    std::string name = name_of(element.ns, element.name);
    path_.append("/").append(name);
    levels_.push_back({++elements_, std::move(name), path_.size()});
    write(element_start, levels_.back().name);
    for (const xmlNs* space = element.nsDef; settings_.shows_namespaces && space != nullptr; space = space->next) {
      write(namespace_event, xml::text_of(space->prefix), xml::text_of(space->href));
    }
    for (const xmlAttr* attribute = element.properties; attribute != nullptr; attribute = attribute->next) {
      write(attribute_event, name_of(attribute->ns, attribute->name), xml::content_of(*attribute));
    }
    return next();
  }

  Next ended(xmlNode& element, int line) override {
    write_texts(element, nullptr);
    line_ = line;
    write(element_end, levels_.back().name);
    levels_.pop_back();
    path_.resize(levels_.back().path_size);
    return next() == Next::stop ? Next::stop : Next::drop;
  }

  /// Writes and removes what the element holds before `end`.
  void write_texts(xmlNode& element, const xmlNode* end) {
    while (element.children != end) {
      xmlNode& node = *element.children;
      const std::string_view text = trimmed(xml::text_of(node.content), settings_.trims ? Trim::both : Trim::none);
      if (node.type != XML_PI_NODE && !text.empty() && settings_.included.back()) {
        write(node.type == XML_CDATA_SECTION_NODE ? cdata_event : text_event, levels_.back().name, text);
      }
      xml::remove(node);
    }
  }

  void write(const Event& event, std::string_view name = {}, std::string_view value = {}) {
    if (is_at_limit()) return;
    ++context_.counters().input;
    if (++rows_ <= skipped_rows_) return;
    BatchBuilder& row = streams_->row();
    row.copy(input_, input_row_);
    const Level* parent = levels_.size() > 1 ? &levels_[levels_.size() - 2] : nullptr;
    std::size_t place = input_.columns.size();
    for (const Part part : parts_) {
      Column& column = row[place++];
      switch (part) {
        case Part::file: settings_.from_field ? column.push_null() : push_text(file_, column); break;
        case Part::row: column.push(rows_); break;
        case Part::code: column.push(event.code); break;
        case Part::event: column.push(event.name); break;
        case Part::line: column.push(line_); break;
        case Part::id: column.push(levels_.back().id); break;
        case Part::parent_id: parent != nullptr ? column.push(parent->id) : column.push_null(); break;
        case Part::level: column.push<std::int64_t>(std::ssize(levels_) - 1); break;
        case Part::path: push_text(path_, column); break;
        case Part::parent_path:
          push_text(std::string_view(path_).substr(0, parent != nullptr ? parent->path_size : 0), column);
          break;
        case Part::name: push_text(name, column); break;
        case Part::value: push_text(value, column); break;
      }
    }
    streams_->end_row();
  }

  const Settings& settings_;
  StepContext& context_;
  std::string file_;
  std::string encoding_;
  std::int64_t skipped_rows_;
  std::int64_t limit_;
  std::optional<FieldText> source_;
  std::vector<Part> parts_;
  Streams* streams_ = nullptr;
  Batch input_;
  std::size_t input_row_ = 0;
  std::vector<Level> levels_;
  std::string path_;
  std::int64_t rows_ = 0;
  std::int64_t elements_ = 0;
  std::int64_t line_ = 1;
};

const StepRegistration<XmlInputStream, Settings> registration({
    .id = "XMLInputStream",
    .label = "XML input stream (StAX)",
    .category = "Input",
    .summary = "Reads XML of any size as a row for each start of an element, attribute, text and end of an element.",
});

}  // namespace
}  // namespace samovar::engine
