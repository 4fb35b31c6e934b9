#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/steps/file_list.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/text/text_fields.h"

/// What the steps have in common that make rows of whole documents: XML, JSON, properties and plain files.
namespace samovar::engine {

/// The most of one document that a step holds in memory.
constexpr std::size_t max_held_bytes = std::size_t{512} << 20;

struct ExtractedField : FieldSettings {
  bool repeats = true;

  void declare(meta::Form& form) {
    FieldSettings::declare(form);
    form.flag(repeats, {"repeat", "Null repeats the value above"});
  }
};

/// Each type declares, under its own tags, those of these that `declare_rows` leaves out and that it has.
struct DocumentSettings {
  FileListSettings files;
  bool from_field = false;
  std::string source_field;
  bool field_holds_urls = false;
  bool field_names_files = true;
  bool removes_source = false;
  bool allows_no_files = true;
  bool ignores_empty_files = false;
  bool ignores_missing_files = false;
  bool adds_result_files = false;
  int limit = 0;
  bool adds_file_field = false;
  std::string file_field;
  bool numbers_rows = false;
  std::string number_field;
  FileFieldSettings file_fields;

  void declare_rows(meta::Form& form);
  /// The further settings that the XML and JSON steps share.
  void declare_tree_source(meta::Form& form, std::string_view source_tag);
};

class DocumentInput : public StreamStep {
 public:
  void open() final;
  void run(Streams& streams) final;

 protected:
  /// Where Kettle's types differ.
  struct Habits {
    std::string_view error_code;
    std::string_view position = "line";  ///< What the number given to `end_record` counts.
    int file_name_length = 250;
    bool lists_files_when_opened = false;
    bool rejects_input_rows = false;  ///< For bad values and bad documents alike.
    std::size_t late_fields = 0;      ///< So many of the last fields follow the row number.
  };

  /// A file, or the text of a field.
  struct Source {
    std::string name;  ///< For messages.
    std::optional<FileInfo> file;
    std::string_view text;
    bool is_fetched = false;  ///< Then the text is bytes, like a file's.

    bool is_undecoded() const { return file || is_fetched; }
  };

  struct Cell {
    /// A number is spelled as in JSON, so the field's format does not apply to it.
    enum class Kind { null, text, number };

    Kind kind = Kind::null;
    std::string text;
  };

  DocumentInput(const DocumentSettings& settings, const std::vector<ExtractedField>& fields, const Habits& habits,
                StepContext& context);

  /// Fills the cells and calls `end_record`, for each record.
  virtual void read(const Source& source) = 0;

  Cell& cell(std::size_t field) { return fields_[field].cell; }
  void set_text(std::size_t field, std::string_view text);
  /// Leaves the cells null. False if no more records are wanted.
  bool end_record(std::int64_t position);
  void restart_numbers(std::int64_t first);

  std::unique_ptr<ByteSource> bytes_of(const Source& source) const;
  /// Throws UserError if the source is known to be larger than `max_held_bytes`.
  static void require_holdable(const Source& source);
  StepContext& context() const { return context_; }

 private:
  struct Extraction {
    ColumnPtr take_values(std::vector<RowError>& errors);

    Converter from_text;
    std::optional<Converter> from_number;
    std::optional<Repeater> repeater;
    std::size_t column = 0;
    Cell cell;
    Column texts{Type::string};
    Selection number_rows;
  };

  struct Origin {
    Source source;
    std::size_t input_row = 0;
    Batch description;
  };

  struct Place {
    std::shared_ptr<const Origin> origin;
    std::int64_t position = 0;
  };

  void add_field(const ExtractedField& declared);
  void list_files();
  bool wants_more() const;
  void read_input(const Batch& batch);
  void read_file(const FileInfo& file, std::size_t input_row);
  void read_source(Origin origin);
  template <typename Action>
  void guard(std::size_t input_row, const Action& action);
  Batch assemble(const std::vector<Place>& places, std::vector<RowError>& errors);
  void write(Batch batch);
  void flush();

  const DocumentSettings& settings_;
  Habits habits_;
  StepContext& context_;
  Streams* streams_ = nullptr;
  std::optional<FieldText> source_;
  std::vector<Extraction> fields_;
  std::optional<std::size_t> file_column_;
  std::optional<std::size_t> number_column_;
  std::size_t description_column_ = 0;
  std::vector<FileInfo> listed_;
  Batch input_;
  std::size_t input_rows_before_ = 0;
  std::shared_ptr<const Origin> origin_;
  std::vector<Place> places_;  ///< Of the records that are not yet written.
  std::size_t pending_bytes_ = 0;
  bool is_flushing_ = false;
  std::size_t written_ = 0;
  std::int64_t next_number_ = 1;
};

/// The text as UTF-8, without its byte order mark. Throws UserError, with the line, where it does not fit the encoding.
std::string decoded_text(std::unique_ptr<ByteSource> bytes, const std::string& encoding, std::string_view name);

}  // namespace samovar::engine
