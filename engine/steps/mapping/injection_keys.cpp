#include "engine/steps/mapping/injection_keys.h"

#include <array>

#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Keys {
  std::string_view type;
  std::string_view within;  ///< What each path starts with.
  std::string_view pairs;   ///< KEY=PATH, with a space after each.
};

constexpr auto all_keys = std::to_array<Keys>({
    {"CsvInput", "",
     "FILENAME=filename FILENAME_FIELD=filename_field INCLUDE_FILENAME=include_filename ROW_NUM_FIELD=rownum_field "
     "HEADER_PRESENT=header DELIMITER=separator ENCLOSURE=enclosure BUFFERSIZE= LAZY_CONVERSION=lazy_conversion "
     "PARALLEL=parallel NEWLINE_POSSIBLE=newline_possible ADD_FILENAME_RESULT=add_filename_result "
     "ENCODING=encoding "},
    {"CsvInput", "fields/field/",
     "FIELD_FORMAT=format FIELD_LENGTH=length FIELD_PRECISION=precision FIELD_CURRENCY=currency "
     "FIELD_DECIMAL=decimal FIELD_GROUP=group FIELD_TYPE=type FIELD_TRIM_TYPE=trim_type FIELD_NAME=name "},
    {"TextFileInput", "",
     "FILENAME=file/name FILEMASK=file/filemask EXCLUDE_FILEMASK=file/exclude_filemask "
     "FILE_REQUIRED=file/file_required INCLUDE_SUBFOLDERS=file/include_subfolders FILE_TYPE=file/type "
     "SEPARATOR=separator ENCLOSURE=enclosure BREAK_IN_ENCLOSURE= ESCAPE_CHAR=escapechar HEADER_PRESENT=header "
     "NR_HEADER_LINES=nr_headerlines HAS_FOOTER=footer NR_FOOTER_LINES=nr_footerlines "
     "HAS_WRAPPED_LINES=line_wrapped NR_WRAPS=nr_wraps HAS_PAGED_LAYOUT=layout_paged "
     "NR_LINES_PER_PAGE=nr_lines_per_page NR_DOC_HEADER_LINES=nr_lines_doc_header "
     "COMPRESSION_TYPE=file/compression NO_EMPTY_LINES=noempty INCLUDE_FILENAME=include "
     "FILENAME_FIELD=include_field INCLUDE_ROW_NUMBER=rownum ROW_NUMBER_FIELD=rownum_field "
     "ROW_NUMBER_BY_FILE=rownumByFile FILE_FORMAT= ENCODING=encoding ROW_LIMIT=limit "
     "DATE_FORMAT_LENIENT=date_format_lenient DATE_FORMAT_LOCALE=date_format_locale LENGTH=length "
     "IGNORE_ERRORS=error_ignored SKIP_BAD_FILES=skip_bad_files ERROR_COUNT_FIELD=error_count_field "
     "ERROR_FIELDS_FIELD=error_fields_field ERROR_TEXT_FIELD=error_text_field "
     "ERROR_LINES_SKIPPED=error_line_skipped ACCEPT_FILE_NAMES=accept_filenames ACCEPT_FILE_STEP= "
     "ACCEPT_FILE_FIELD=accept_field PASS_THROUGH_FIELDS=passing_through_fields "
     "ADD_FILES_TO_RESULT=add_to_result_filenames FILE_SHORT_FILE_FIELDNAME=shortFileFieldName "
     "FILE_EXTENSION_FIELDNAME=extensionFieldName FILE_PATH_FIELDNAME=pathFieldName "
     "FILE_SIZE_FIELDNAME=sizeFieldName FILE_HIDDEN_FIELDNAME=hiddenFieldName "
     "FILE_LAST_MODIFICATION_FIELDNAME=lastModificationTimeFieldName FILE_URI_FIELDNAME=uriNameFieldName "
     "FILE_ROOT_URI_FIELDNAME=rootUriNameFieldName "},
    {"TextFileInput", "filters/filter/",
     "FILTER_POSITION=filter_position FILTER_STRING=filter_string FILTER_LAST_LINE=filter_is_last_line "
     "FILTER_POSITIVE=filter_is_positive "},
    {"TextFileInput", "fields/field/",
     "FIELD_FORMAT=format FIELD_LENGTH=length FIELD_PRECISION=precision FIELD_CURRENCY=currency "
     "FIELD_DECIMAL=decimal FIELD_GROUP=group FIELD_TYPE=type FIELD_TRIM_TYPE=trim_type FIELD_NAME=name "
     "FIELD_POSITION=position FIELD_REPEAT=repeat FIELD_NULL_STRING=nullif FIELD_IF_NULL=ifnull "},
    {"TextFileOutput", "",
     "FILENAME=file/name EXTENSION=file/extention CREATE_PARENT_FOLDER=create_parent_folder SEPARATOR=separator "
     "ENCLOSURE=enclosure FORCE_ENCLOSURE=enclosure_forced DISABLE_ENCLOSURE_FIX=enclosure_fix_disabled "
     "HEADER=header FOOTER=footer COMPRESSION=compression SPLIT_EVERY=file/splitevery APPEND=file/append "
     "INC_STEPNR_IN_FILENAME=file/split INC_PARTNR_IN_FILENAME=file/haspartno INC_DATE_IN_FILENAME=file/add_date "
     "INC_TIME_IN_FILENAME=file/add_time RIGHT_PAD_FIELDS=file/pad FAST_DATA_DUMP=file/fast_dump ENCODING=encoding "
     "ADD_ENDING_LINE=endedLine FILENAME_IN_FIELD=fileNameInField FILENAME_FIELD=fileNameField "
     "ADD_TO_RESULT=file/add_to_result_filenames DO_NOT_CREATE_FILE_AT_STARTUP=file/do_not_open_new_file_init "
     "SPECIFY_DATE_FORMAT=file/SpecifyFormat DATE_FORMAT=file/date_time_format FORMAT=format "},
    {"TextFileOutput", "fields/field/",
     "OUTPUT_FIELDNAME=name OUTPUT_FORMAT=format OUTPUT_LENGTH=length OUTPUT_PRECISION=precision "
     "OUTPUT_CURRENCY=currency OUTPUT_DECIMAL=decimal OUTPUT_GROUP=group OUTPUT_NULL=nullif OUTPUT_TYPE=type "
     "OUTPUT_TRIM=trim_type "},
    {"SelectValues", "",
     "SELECT_UNSPECIFIED=fields/select_unspecified REMOVE_NAME=fields/remove/name META_STORAGE_TYPE= "},
    {"SelectValues", "fields/field/",
     "FIELD_NAME=name FIELD_RENAME=rename FIELD_LENGTH=length FIELD_PRECISION=precision "},
    {"SelectValues", "fields/meta/",
     "META_NAME=name META_RENAME=rename META_TYPE=type META_LENGTH=length META_PRECISION=precision "
     "META_CONVERSION_MASK=conversion_mask META_DATE_FORMAT_LENIENT=date_format_lenient "
     "META_DATE_FORMAT_LOCALE=date_format_locale META_DATE_FORMAT_TIMEZONE=date_format_timezone "
     "META_LENIENT_STRING_TO_NUMBER=lenient_string_to_number META_DECIMAL=decimal_symbol "
     "META_GROUPING=grouping_symbol META_CURRENCY=currency_symbol META_ENCODING=encoding "},
    {"SortRows", "",
     "SORT_DIRECTORY=directory SORT_FILE_PREFIX= SORT_SIZE_ROWS= FREE_MEMORY_TRESHOLD= COMPRESS_TEMP_FILES= "
     "ONLY_PASS_UNIQUE_ROWS=unique_rows "},
    {"SortRows", "fields/field/", "NAME=name SORT_ASCENDING=ascending IGNORE_CASE=case_sensitive PRESORTED=presorted "},
    {"MemoryGroupBy", "", "GROUPFIELD=group/field/name ALWAYSGIVINGBACKONEROW=give_back_row "},
    {"MemoryGroupBy", "fields/field/",
     "AGGREGATEFIELD=aggregate SUBJECTFIELD=subject AGGREGATETYPE=type VALUEFIELD=valuefield "},
    {"MergeJoin", "", "JOIN_TYPE=join_type KEY_FIELD1=keys_1/key KEY_FIELD2=keys_2/key "},
    {"StreamLookup", "lookup/",
     "KEY_STREAM=key/name KEY_LOOKUP=key/field RETRIEVE_VALUE=value/name RETRIEVE_VALUE_NAME=value/rename "
     "RETRIEVE_VALUE_DEFAULT=value/default RETRIEVE_DEFAULT_TYPE=value/type "},
    {"StreamLookup", "", "PRESERVE_MEMORY= SORTED_LIST= INTEGER_PAIR= "},
    {"FilterRows", "", "SEND_TRUE_STEP=send_true_to SEND_FALSE_STEP=send_false_to CONDITION=compare/condition "},
    {"ValueMapper", "", "FIELDNAME=field_to_use TARGET_FIELDNAME=target_field NON_MATCH_DEFAULT=non_match_default "},
    {"ValueMapper", "fields/field/", "SOURCE=source_value TARGET=target_value "},
    {"FieldSplitter", "", "FIELD_TO_SPLIT=splitfield DELIMITER=delimiter ENCLOSURE=enclosure "},
    {"FieldSplitter", "fields/field/",
     "NAME=name ID=id REMOVE_ID=idrem DATA_TYPE=type FORMAT=format GROUPING=group DECIMAL=decimal "
     "CURRENCY=currency LENGTH=length PRECISION=precision NULL_IF=nullif DEFAULT=ifnull TRIM_TYPE=trimtype "},
    {"GetVariable", "fields/field/",
     "FIELDNAME=name VARIABLE=variable FIELDTYPE=type FIELDFORMAT=format FIELDLENGTH=length "
     "FIELDPRECISION=precision CURRENCY=currency DECIMAL=decimal GROUP=group TRIMTYPE=trim_type "},
    {"MergeRows", "", "FLAG_FIELD=flag_field KEY_FIELDS=keys/key VALUE_FIELDS=values/value "},
    {"ReplaceString", "fields/field/",
     "FIELD_IN_STREAM=in_stream_name FIELD_OUT_STREAM=out_stream_name USE_REGEX=use_regex "
     "REPLACE_STRING=replace_string REPLACE_BY=replace_by_string EMPTY_STRING=set_empty_string "
     "REPLACE_WITH_FIELD=replace_field_by_string REPLACE_WHOLE_WORD=whole_word CASE_SENSITIVE=case_sensitive "
     "IS_UNICODE=is_unicode "},
    {"Normaliser", "fields/field/", "NAME=name VALUE=value NORMALISED=norm "},
    {"Denormaliser", "fields/field/",
     "NAME=field_name KEY_VALUE=key_value TARGET_NAME=target_name TARGET_TYPE=target_type "
     "TARGET_LENGTH=target_length TARGET_PRECISION=target_precision TARGET_CURRENCY=target_currency_symbol "
     "TARGET_DECIMAL=target_decimal_symbol TARGET_GROUP=target_grouping_symbol TARGET_FORMAT=target_format "
     "TARGET_AGGREGATION=target_aggregation_type "},
    {"ExcelInput", "",
     "FILENAME=file/name FILEMASK=file/filemask EXCLUDE_FILEMASK=file/exclude_filemask "
     "FILE_REQUIRED=file/file_required INCLUDE_SUBFOLDERS=file/include_subfolders SPREADSHEET_TYPE= "},
    {"ExcelInput", "sheets/sheet/", "SHEET_NAME=name SHEET_START_ROW=startrow SHEET_START_COL=startcol "},
    {"ExcelInput", "fields/field/",
     "FORMAT=format LENGTH=length PRECISION=precision CURRENCY=currency DECIMAL=decimal GROUP=group TYPE=type "
     "TRIM_TYPE=trim_type NAME=name REPEAT=repeat "},
    {"ExcelOutput", "",
     "FILENAME=file/name EXTENSION=file/extention SHEET_NAME=file/sheetname HEADER_ENABLED=header "
     "FOOTER_ENABLED=footer APPEND=append "},
    {"ExcelOutput", "fields/field/", "NAME=name FORMAT=format "},
});

}  // namespace

std::optional<std::string> injection_path(std::string_view type, std::string_view key) {
  for (const Keys& keys : all_keys) {
    if (keys.type != type) continue;
    for (const std::string_view pair : meta::split(keys.pairs, ' ')) {
      const std::size_t sign = pair.find('=');
      if (!pair.empty() && pair.substr(0, sign) == key) return std::string(keys.within).append(pair.substr(sign + 1));
    }
  }
  return std::nullopt;
}

}  // namespace samovar::engine
