#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "meta/document.h"
#include "meta/text.h"

namespace samovar::cli {

/// A row of docs/kettle-differences.md that a setting gives away, for a type that does not tell its form.
struct KnownDifference {
  bool applies_to(const meta::Node& node) const {
    if (!meta::equal_ignoring_ascii_case(node.type, type)) return false;
    return setting.empty() || std::ranges::any_of(node.element->find_all(setting), [&](const meta::Element* each) {
             return value == "*" ? !each->text.empty() && each->text != "0"
                                 : meta::equal_ignoring_ascii_case(each->text, value);
           });
  }

  std::string_view type;
  std::string_view setting;  ///< Empty for every use of the type.
  std::string_view value;    ///< `*` for any but none and 0.
  std::string_view section;
  std::string_view text;
};

inline constexpr auto known_differences = std::to_array<KnownDifference>({
    {"Calculator", "calculation/calc_type", "MULTIPLY", "calculator",
     "an Integer times a fraction is not rounded first"},
    {"Calculator", "calculation/calc_type", "COMBINATION_2", "calculator", "COMBINATION_2 is the hypotenuse"},
    {"Formula", "", "", "formulas-and-java-expressions", "text that is no number fails, and does not count as 0"},
    {"Janino", "", "", "formulas-and-java-expressions", "== compares values, not objects"},
    {"JavaFilter", "", "", "formulas-and-java-expressions", "== compares values, not objects"},
    {"ScriptValueMod", "", "", "javascript", "fields are compared by their values"},
    {"MergeJoin", "", "", "sorting-grouping-and-joining", "unsorted input fails, and loses no matches"},
    {"MergeRows", "", "", "sorting-grouping-and-joining", "unsorted input fails, and is not flagged wrongly"},
    {"MultiwayMergeJoin", "", "", "sorting-grouping-and-joining", "unsorted input fails, and loses no matches"},
    {"AggregateRows", "", "", "sorting-grouping-and-joining", "MIN and MAX are not swapped"},
    {"GroupBy", "fields/field/type", "COUNT_DISTINCT", "sorting-grouping-and-joining", "only nulls count as 0"},
    {"Denormaliser", "fields/field/target_decimal_symbol", "*", "row-and-flow-steps", "the decimal symbol is used"},
    {"RandomValue", "fields/field/type", "random uuid", "row-and-flow-steps", "a UUID is of version 4"},
    {"CsvInput", "encoding", "", "text-files", "no encoding means UTF-8, not the machine's"},
    {"TextFileInput", "encoding", "", "text-files", "no encoding means UTF-8, not the machine's"},
    {"TextFileOutput", "encoding", "", "text-files", "no encoding means UTF-8, not the machine's"},
    {"TextFileInput", "limit", "*", "text-files", "the limit does not count the header"},
    {"TextFileInput", "file/compression", "Zip", "text-files", "all members of a zip file are read"},
    {"ExcelInput", "limit", "*", "spreadsheets-and-dbase", "the limit counts the rows that are read"},
    {"ExcelOutput", "file/extention", "xlsx", "spreadsheets-and-dbase", "the file is really xlsx"},
    {"JsonInput", "", "", "xml-and-json", "an element of only nulls gives a row"},
    {"JsonOutput", "", "", "xml-and-json", "keys come in the order of the fields"},
    {"GetFileNames", "limit", "*", "other-files", "the limit gives one row more"},
    {"TableOutput", "ignore_errors", "Y", "databases", "on PostgreSQL, the good rows are loaded"},
    {"TRANS", "parameters/pass_all_parameters", "N", "jobs", "parameters that are not passed keep their defaults"},
    {"TRANS", "parameters/parameter/stream_name", "*", "jobs", "a parameter takes its field of the row"},
    {"SFTP", "", "", "http-mail-and-file-transfer", "the server's key must be in known_hosts"},
    {"SFTPPUT", "", "", "http-mail-and-file-transfer", "the server's key must be in known_hosts"},
});

}  // namespace samovar::cli
