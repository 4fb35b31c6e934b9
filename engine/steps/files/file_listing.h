#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "engine/files/input_file.h"
#include "engine/runtime/step.h"

namespace samovar::engine {

struct ListingSettings {
  bool from_field = false;
  std::string name_field;
  int limit = 0;
  bool numbers_rows = false;
  std::string number_field;

  void declare_rows(meta::Form& form) {
    form.integer(limit, {"limit", "Most rows to give"});
    form.flag(numbers_rows, {"rownum", "Number the rows"});
    form.text(number_field, {"rownum_field", "Row number field", meta::Role::new_field});
  }
};

/// Writes a row about each file or folder, after the fields of the input row that led to it.
class FileListing {
 public:
  enum class Fact {
    name,
    short_name,
    folder,
    kind,
    exists,
    hidden,
    readable,
    writable,
    modified,
    size,
    extension,
    url,
    root_url,
    children
  };

  struct Item {
    std::string_view field;
    Fact fact;
  };

  /// Sets the step's output layout.
  FileListing(const ListingSettings& settings, std::initializer_list<Item> items, StepContext& context);

  /// `input` has no columns if the files are from the step's list. False when the limit is reached.
  bool write(const std::vector<FileInfo>& files, const Batch& input, std::size_t row, Streams& streams,
             bool adds_result_files = false);

 private:
  void push(Fact fact, const FileInfo& file, Column& column) const;

  const ListingSettings& settings_;
  StepContext& context_;
  std::vector<Fact> facts_;
  std::int64_t written_ = 0;
};

}  // namespace samovar::engine
